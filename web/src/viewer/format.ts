// What crates/csp-trace/src/format.rs writes.

/** It is text where a number would lose digits. */
export type Value = number | string;

export interface Variable {
  name: string;
  words: Partial<Record<string, string>>;
  /** The ends of its ranges, or its one value. */
  domain: Value[];
}

export interface VariableArray {
  name: string;
  first: number;
  count: number;
  axes: [length: number, names: string[]][];
  boxes: [height: number, width: number] | null;
}

/** A variable's place is its position in `variables`. */
export interface Header {
  arrays: VariableArray[];
  variables: Variable[];
  hiddenVariables: number;
  board: number | null;
  piece: string | null;
  objective: "minimize" | "maximize" | null;
}

export interface Batch {
  parents: number[];
  outcomes: string;
  details: string;
  texts: string[];
  cut: number;
}

export const OUTCOMES = { ".": "open", x: "failure", s: "solution", b: "improvement", r: "repeat" } as const;
export type Outcome = (typeof OUTCOMES)[keyof typeof OUTCOMES];

export const KINDS = ["root", "branch", "jump", "restart"] as const;

export interface Extras {
  failure?: { reason: number; emptied: number | null; clash: number[] };
  lesson?: { conflict: string[]; clause: string[] };
  objective?: [least: string, greatest: string];
  best?: string;
}

export type Line = [
  kind: 0 | 1 | 2 | 3,
  level: number,
  atom: [subject: number, rest: number, place: number | null] | null,
  removals: [place: number, reason: number, witness: number, ...values: Value[]][],
  extras: Extras,
];

/** The reasons below this are the node's own atom. */
export const FIRST_RULE = 2;
