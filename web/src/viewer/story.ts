// What happened at a node, in words.

import { type Child, counted, html, number } from "../dom";
import { squareName } from "../piece";
import { FIRST_RULE } from "./format";
import type { Position } from "./position";
import type { Removal } from "./trace";
import { spell, word } from "./values";

const MOST_ITEMS = 100;

const code = (text: string): HTMLElement => html("code", {}, text);
const capital = (text: string): string => text[0].toUpperCase() + text.slice(1);

function joined(parts: Child[], separator: string): Child[] {
  return parts.flatMap((part, at) => (at > 0 ? [separator, part] : [part]));
}

function capped(items: HTMLElement[], total = items.length): HTMLElement {
  const more = total > MOST_ITEMS && html("li", {}, `And ${number(total - MOST_ITEMS)} more.`);
  return html("ul", {}, ...items.slice(0, MOST_ITEMS), more);
}

const isPiece = ({ trace }: Position, place: number): boolean => place < (trace.header.board ?? 0);

/** A variable with its value. */
function assignment(position: Position, place: number): Child {
  const { variables, piece } = position.trace.header;
  const value = position.value(place);
  if (value === undefined) return code(variables[place].name);
  if (isPiece(position, place)) return `the ${piece === "♛" ? "queen" : "piece"} at ${squareName(place, value)}`;
  return code(`${variables[place].name} = ${word(value, variables[place])}`);
}

function cause(position: Position, { place, reason, witness }: Removal): Child[] {
  const rule = position.trace.texts[reason];
  return witness === undefined || witness === place ? [rule] : [rule, ", with ", assignment(position, witness)];
}

function loss(position: Position, { place, values }: Removal): Child[] {
  const variable = position.trace.header.variables[place];
  return [code(variable.name), ` loses ${spell(values, variable)}`];
}

export function heading({ trace, frame }: Position): Child[] {
  const { kind, atom } = frame.details;
  const said = atom && code(`${atom.subject} ${atom.rest}`);
  if (kind === "root") return [frame.node === 0 ? "The start" : "A second search, for every best solution"];
  if (kind === "restart") return ["Start again, with all that is known by now"];
  if (kind === "jump") return ["Learn a clause and jump back, which forces ", said];
  const undone = trace.depths[frame.node - 1] - trace.depths[frame.node] + 1;
  return [undone > 0 ? `Undo ${counted(undone, "choice")}, and try ` : "Try ", said];
}

function failure(position: Position): Child[] {
  const { failure: facts, removals } = position.frame.details;
  if (!facts) return [];
  const rule = position.trace.texts[facts.reason];
  if (facts.emptied !== null) {
    const { emptied } = facts;
    const last = removals.findLast((removal) => removal.place === emptied);
    const variable = position.trace.header.variables[emptied];
    const what = isPiece(position, emptied)
      ? [`Row ${emptied} has no square left`]
      : [code(variable.name), " has no value left"];
    if (!last) return [...what, "."];
    const lost = `${isPiece(position, emptied) ? "column " : ""}${spell(last.values, variable)}`;
    return [...what, `: its last, ${lost}, is ruled out by `, ...cause(position, last), "."];
  }
  const clash = facts.clash.map((place) => assignment(position, place));
  if (clash.length === 0) return [`The values that are left can't satisfy ${rule}.`];
  return [`${capital(rule)} is broken by `, ...joined(clash, " and "), "."];
}

export function verdict(position: Position): HTMLElement {
  const outcome = position.trace.outcome(position.frame.node);
  const words = {
    open: ["No conflict."],
    failure: ["✗ A dead end. ", ...failure(position)],
    solution: ["✓ A solution."],
    improvement: [`✓ A solution with objective ${position.frame.details.best ?? ""}, the best so far.`],
    repeat: ["○ A solution that was found before, and is not counted again."],
  };
  return html("p", { class: `verdict ${outcome}` }, ...words[outcome]);
}

export function objective({ trace, frame }: Position): Child {
  const { objective: ends, best } = frame.details;
  if (trace.header.objective === null) return null;
  const reach = ends && (ends[0] === ends[1] ? `${ends[0]} here. ` : `from ${ends[0]} to ${ends[1]} here. `);
  const aim = trace.header.objective === "minimize" ? "minimise" : "maximise";
  const standing = best === undefined ? "No solution so far." : `The best so far is ${best}.`;
  return html("p", { class: "objective" }, `Objective, to ${aim}${reach ? `: ${reach}` : ". "}${standing}`);
}

export function lesson({ trace, frame }: Position): Child {
  const { lesson: learned, level } = frame.details;
  if (!learned) return null;
  const from = trace.details(frame.node - 1).level;
  const row = (term: string, ...words: Child[]): Child[] => [html("dt", {}, term), html("dd", {}, ...words)];
  return html(
    "dl",
    { class: "lesson" },
    ...row("Conflict", "These can't hold together: ", ...joined(learned.conflict.map(code), " and "), "."),
    ...row("Learned clause", ...joined(learned.clause.map(code), " or ")),
    ...row(
      "Jump",
      `From ${counted(from, "choice")} back to ${level}, where only the clause's first part can still hold.`,
    ),
  );
}

/** What the node removed, by cause. */
export function removals(position: Position): HTMLElement {
  const groups = new Map<string, Removal[]>();
  for (const removal of position.frame.details.removals.filter(({ reason }) => reason >= FIRST_RULE)) {
    const key = `${removal.reason} ${removal.witness}`;
    if (groups.get(key)?.push(removal) === undefined) groups.set(key, [removal]);
  }
  if (groups.size === 0) return html("p", {}, "No rule removed anything.");
  const item = (group: Removal[]): HTMLElement => {
    const losses = group.slice(0, MOST_ITEMS).map((removal) => html("span", {}, ...loss(position, removal)));
    const end = group.length > MOST_ITEMS ? "; …" : ".";
    return html("li", {}, "By ", ...cause(position, group[0]), ": ", ...joined(losses, "; "), end);
  };
  return capped([...groups.values()].slice(0, MOST_ITEMS).map(item), groups.size);
}

/** Why each value of one variable has gone, the latest first. */
export function history(position: Position, place: number): HTMLElement {
  const all = position.histories[place];
  const variable = position.trace.header.variables[place];
  const item = ([node, removal]: [number, Removal]): HTMLElement => {
    const why =
      removal.reason >= FIRST_RULE
        ? cause(position, removal)
        : [removal.reason === 0 ? "a choice" : "a learned clause"];
    return html("li", {}, `${spell(removal.values, variable)}: at step ${number(node)}, by `, ...why, ".");
  };
  const left = html("p", {}, `Left: ${spell(position.domains[place], variable) || "nothing"}.`);
  return html("div", {}, left, capped(all.slice(-MOST_ITEMS).reverse().map(item), all.length));
}
