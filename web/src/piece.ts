import { svg } from "./dom";

const CROWN = "M.26 .68 .14 .28 .35 .48 .37 .18 .5 .45 .63 .18 .65 .48 .86 .28 .74 .68zM.25 .74h.5v.1h-.5z";

/** A queen in the unit square at (x, y). It is drawn, since fonts differ and some have none. */
export function queen(kind: "solid" | "hollow", x = 0, y = 0): SVGElement {
  return svg("path", { d: CROWN, class: `piece ${kind}`, transform: `translate(${x} ${y})` });
}

export function cross(x = 0, y = 0): SVGElement {
  return svg("path", { d: `M${x + 0.32} ${y + 0.32}l.36 .36m0-.36l-.36 .36`, class: "cross" });
}

export function dot(x = 0, y = 0): SVGElement {
  return svg("circle", { cx: x + 0.5, cy: y + 0.5, r: 0.07, class: "dot" });
}

export function ring(x = 0, y = 0): SVGElement {
  return svg("rect", { x: x + 0.05, y: y + 0.05, width: 0.9, height: 0.9, rx: 0.12, class: "ring" });
}

/** Some marks on a square of their own, for a legend. */
export function icon(...marks: SVGElement[]): SVGElement {
  const square = svg("rect", { width: 1, height: 1, class: "light" });
  return svg("svg", { viewBox: "0 0 1 1", class: "icon", "aria-hidden": "true" }, square, ...marks);
}

export const squareName = (row: number, column: number | bigint): string => `row ${row}, column ${column}`;
