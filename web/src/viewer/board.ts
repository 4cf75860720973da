// The domains of a puzzle with one piece in each row, as its board.

import { html, range, replace, svg } from "../dom";
import { cross, dot, icon, queen, ring } from "../piece";
import { FIRST_RULE } from "./format";
import type { Position } from "./position";
import { has } from "./values";

export const WIDEST_BOARD = 64;

export function boardLegend(): HTMLElement {
  const entries: [SVGElement, string][] = [
    [queen("solid"), "chosen or given"],
    [queen("hollow"), "forced"],
    [cross(), "ruled out now"],
    [dot(), "ruled out before"],
    [ring(), "in the conflict"],
  ];
  return html("p", { class: "legend" }, ...entries.map(([mark, text]) => html("span", {}, icon(mark), text)));
}

function piece(symbol: string | null, kind: "solid" | "hollow", x: number, y: number): SVGElement {
  if (symbol === "♛") return queen(kind, x, y);
  return svg("text", { x: x + 0.5, y: y + 0.78, class: `piece ${kind}` }, symbol);
}

/** Rings around the pieces of a conflict, and lines along their attacks. */
function conflict(position: Position, side: number): SVGElement[] {
  const { failure, removals } = position.frame.details;
  const square = (row: number): [number, number][] => {
    const column = row < side ? position.value(row) : undefined;
    return column === undefined ? [] : [[Number(column), row]];
  };
  const attacks = removals
    .filter(
      ({ place, witness }) => place === failure?.emptied && place < side && witness !== undefined && witness !== place,
    )
    .flatMap(({ place, witness = place, values }) =>
      square(witness).map((from) => [from, [Number(values[0][0]), place]]),
    );
  const clash = (failure?.clash ?? []).flatMap(square);
  const lines = clash.length === 2 ? [clash] : attacks;
  return [
    ...lines.map((ends) =>
      svg("path", { d: `M${ends.map(([x, y]) => `${x + 0.5} ${y + 0.5}`).join("L")}`, class: "attack" }),
    ),
    ...[...clash, ...attacks.map(([from]) => from)].map(([x, y]) => ring(x, y)),
  ];
}

export function drawBoard(position: Position, side: number): SVGElement {
  const { removals, failure } = position.frame.details;
  const [rows, marks]: SVGElement[][] = [[], []];
  for (const row of range(side)) {
    const [standing, domain] = [position.standing(row), position.domains[row]];
    const own = removals.filter((removal) => removal.place === row);
    const pruned = own.filter(
      (removal) => removal.reason >= FIRST_RULE || position.frame.details.atom?.rest[0] !== "=",
    );
    for (const column of range(side)) {
      const value = BigInt(column);
      if (has(domain, value)) {
        if (standing !== "open")
          marks.push(piece(position.trace.header.piece, standing === "forced" ? "hollow" : "solid", column, row));
      } else if (pruned.some((removal) => has(removal.values, value))) {
        marks.push(cross(column, row));
      } else if (standing !== "chosen" && standing !== "given") {
        marks.push(dot(column, row));
      }
    }
    // A dashed line is a row of dark squares.
    rows.push(svg("path", { d: `M${1 - (row % 2)} ${row + 0.5}H${side}`, class: "dark" }));
    rows.push(svg("rect", { y: row, width: side, height: 1, class: "row", "data-place": row }));
    if (failure?.emptied === row)
      marks.push(svg("rect", { x: 0.04, y: row + 0.04, width: side - 0.08, height: 0.92, rx: 0.1, class: "ring" }));
  }
  const margin = side / 16;
  const numbers = range(side)
    .filter((at) => at % Math.ceil(side / 16) === 0)
    .flatMap((at) => [
      [at + 0.5, -margin * 0.25, at],
      [-margin / 2, at + 0.5 + margin * 0.22, at],
    ])
    .map(([x, y, at]) =>
      svg("text", { class: "coordinate", transform: `translate(${x} ${y}) scale(${margin / 20})` }, String(at)),
    );
  const placed = range(side).filter((row) => position.domains[row].length > 0 && position.standing(row) !== "open");
  const words = placed.map((row) => `row ${row}, column ${position.value(row)}, ${position.standing(row)}`);
  const viewBox = `${-margin} ${-margin} ${side + margin} ${side + margin}`;
  return replace(svg("svg", { viewBox, class: "board", role: "img", "aria-label": `Board. ${words.join("; ")}` }), [
    svg("rect", { width: side, height: side, class: "light" }),
    ...rows,
    ...numbers,
    ...conflict(position, side),
    ...marks,
  ]);
}
