// The domains at one node. Moving undoes and redoes only the part of the path that differs, as the solver does.

import type { Details, Removal, Trace } from "./trace";
import { only, readValues, type Values, without } from "./values";

/** Why a variable has one value, if it has. */
export type Standing = "open" | "empty" | "given" | "chosen" | "forced";

interface Frame {
  node: number;
  details: Details;
  /** For each place that it narrowed, the domain before. */
  before: Map<number, Values>;
}

export class Position {
  readonly initial: Values[];
  readonly domains: Values[];
  readonly path: Frame[] = [];
  /** For each place, its removals along the path, each with its node. */
  readonly histories: [number, Removal][][];
  /** For each place, how many branches on the path gave it its value. */
  private readonly choices: number[];

  constructor(readonly trace: Trace) {
    this.initial = trace.header.variables.map((variable) => readValues(variable.domain));
    this.domains = [...this.initial];
    this.histories = this.initial.map(() => []);
    this.choices = this.initial.map(() => 0);
  }

  get frame(): Frame {
    return this.path[this.path.length - 1];
  }

  moveTo(node: number): void {
    const { parents, depths } = this.trace;
    const below: number[] = [];
    let shared = node;
    for (; shared >= 0 && this.path.at(depths[shared])?.node !== shared; shared = parents[shared]) below.push(shared);
    while (this.path.length > (shared < 0 ? 0 : depths[shared] + 1)) this.leave();
    for (const next of below.reverse()) this.enter(next);
  }

  standing(place: number): Standing {
    if (this.domains[place].length === 0) return "empty";
    if (only(this.domains[place]) === undefined) return "open";
    const last = this.histories[place].at(-1);
    if (last === undefined || last[1].witness === place) return "given";
    return this.choices[place] > 0 ? "chosen" : "forced";
  }

  /** The one value of a variable, or the last that it had. */
  value(place: number): bigint | undefined {
    const domain = this.domains[place];
    return only(domain.length > 0 ? domain : (this.histories[place].at(-1)?.[1].values ?? []));
  }

  private countChoice({ kind, atom }: Details, change: number): void {
    if (kind === "branch" && atom?.rest.startsWith("=") && atom.place !== null) this.choices[atom.place] += change;
  }

  private enter(node: number): void {
    const [details, before] = [this.trace.details(node), new Map<number, Values>()];
    for (const removal of details.removals) {
      const { place } = removal;
      if (!before.has(place)) before.set(place, this.domains[place]);
      this.domains[place] = without(this.domains[place], removal.values);
      this.histories[place].push([node, removal]);
    }
    this.countChoice(details, 1);
    this.path.push({ node, details, before });
  }

  private leave(): void {
    const { details, before } = this.frame;
    for (const [place, domain] of before) this.domains[place] = domain;
    for (const { place } of details.removals) this.histories[place].pop();
    this.countChoice(details, -1);
    this.path.pop();
  }
}
