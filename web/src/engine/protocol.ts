// What the page and web/engine say to each other.

import type { Batch, Header } from "../viewer/format";

export interface TextFile {
  name: string;
  text: string;
}

export interface Problem {
  /** The first is the one to open. */
  files: TextFile[];
  /** Keys with their values, as `--set` takes them. */
  settings: [string, string][];
}

/** A square is `row * n + column`. */
export interface Board {
  n: number;
  queens: number[];
  blocked: number[];
}

export type Request =
  | { kind: "check" | "solve" | "explain"; problem: Problem }
  | { kind: "record"; problem: Problem; room: number }
  | { kind: "more" }
  | { kind: "survey"; board: Board; solutions: number }
  | { kind: "count"; board: Board };

export interface Fault {
  kind: "fault";
  /** All of it, as the command prints it. */
  text: string;
  message?: string;
  advice?: string | null;
  position?: [file: string, line: number, column: number] | null;
}

export interface Totals {
  kind: "totals";
  summary: string;
  count: string;
  nodes: number;
  failures: number;
}

/** `idle` ends the answer to a request, and `fault` ends the whole task. */
export type Reply =
  | { kind: "idle" }
  | Fault
  | { kind: "warning"; text: string }
  | { kind: "solution" | "better"; text: string; picture: string | null }
  | { kind: "standing"; text: string; seconds: number }
  | { kind: "progress"; count: string; nodes: number }
  | { kind: "report"; summary: string; status: string; isAlone: boolean }
  | { kind: "header"; header: Header }
  | { kind: "batch"; batch: Batch }
  | Totals
  | { kind: "survey"; leads: boolean[]; solutions: number[][] }
  | { kind: "blame"; queens: number[]; blocked: number[] }
  | { kind: "count"; count: string };

/** The engine panicked, or was ended by the browser with this error. */
export type Crash = { kind: "panic"; message: string } | { kind: "trap"; name: string; message: string };
