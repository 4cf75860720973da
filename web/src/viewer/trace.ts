// A recorded tree. Nodes are numbered in the order of the search, so a subtree is a run of them. Only the tree's shape is
// unpacked; the rest of a node stays text until it is shown.

import { type Batch, type Extras, type Header, KINDS, type Line, type Outcome, OUTCOMES } from "./format";
import { readValues, type Values } from "./values";

export interface Removal {
  place: number;
  reason: number;
  /** The variable whose value is to blame; under a rule on one variable, that one. */
  witness: number | undefined;
  values: Values;
}

export interface Atom {
  subject: string;
  /** Such as `≠ 5`. */
  rest: string;
  place: number | null;
}

export interface Details extends Extras {
  kind: (typeof KINDS)[number];
  level: number;
  atom: Atom | undefined;
  removals: Removal[];
}

interface Chunk {
  first: number;
  text: string;
  lineStarts?: Uint32Array;
}

/** The first position below `length` that passes a test which all later ones pass too, or else `length`. */
export function firstWhere(length: number, passes: (at: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

export class Trace {
  readonly texts: string[] = [];
  /** -1 for a root. */
  readonly parents: number[] = [];
  readonly depths: number[] = [];
  /** For each node, how many leaves come before it. */
  readonly columns: number[] = [];
  deepest = 0;
  /** How many branches were not recorded. */
  cut = 0;
  private readonly outcomes: Outcome[] = [];
  private readonly ends: number[] = [];
  private readonly chunks: Chunk[] = [];

  constructor(readonly header: Header) {}

  get length(): number {
    return this.parents.length;
  }

  append(batch: Batch): void {
    this.cut = batch.cut;
    for (const text of batch.texts) this.texts.push(text);
    if (batch.parents.length > 0) this.chunks.push({ first: this.length, text: batch.details });
    batch.parents.forEach((distance, at) => {
      const node = this.length;
      const parent = distance === 0 ? -1 : node - distance;
      for (let left = node - 1; left > parent; left = this.parents[left]) this.ends[left] = node;
      const depth = parent < 0 ? 0 : this.depths[parent] + 1;
      this.columns.push(node === 0 ? 0 : this.columns[node - 1] + Number(distance !== 1));
      this.depths.push(depth);
      this.deepest = Math.max(this.deepest, depth);
      this.outcomes.push(OUTCOMES[batch.outcomes[at] as keyof typeof OUTCOMES]);
      this.ends.push(0);
      this.parents.push(parent);
    });
  }

  /** The first node after the subtree of `node`. */
  end(node: number): number {
    return this.ends[node] || this.length;
  }

  outcome(node: number): Outcome {
    return this.outcomes[node];
  }

  /** The first node after `node` with one of `outcomes`. */
  next(node: number, outcomes: Outcome[]): number | undefined {
    for (let at = node + 1; at < this.length; at++) if (outcomes.includes(this.outcomes[at])) return at;
    return undefined;
  }

  /** What is needed to draw a node in the tree, without the work of reading its removals. */
  outline(node: number): Pick<Details, "kind" | "atom"> {
    return this.head(this.line(node));
  }

  details(node: number): Details {
    const line = this.line(node);
    const removals = line[3].map(([place, reason, witness, ...values]) => ({
      place,
      reason,
      witness: witness < 0 ? undefined : witness,
      values: readValues(values),
    }));
    return { ...this.head(line), level: line[1], removals, ...line[4] };
  }

  private head([kind, , atom]: Line): Pick<Details, "kind" | "atom"> {
    const spelt = atom ? { subject: this.texts[atom[0]], rest: this.texts[atom[1]], place: atom[2] } : undefined;
    return { kind: KINDS[kind], atom: spelt };
  }

  private line(node: number): Line {
    const chunk = this.chunks[firstWhere(this.chunks.length, (at) => this.chunks[at].first > node) - 1];
    chunk.lineStarts ??= Uint32Array.from(chunk.text.matchAll(/[^\n]+/g), (match) => match.index);
    const start = chunk.lineStarts[node - chunk.first];
    return JSON.parse(chunk.text.slice(start, chunk.text.indexOf("\n", start))) as Line;
  }
}
