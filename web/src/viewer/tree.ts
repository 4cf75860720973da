// The part of the tree around the current node. Its cost depends on the size of the window, not on that of the tree.

import { html, replace, svg } from "../dom";
import type { Position } from "./position";
import { type Details, firstWhere } from "./trace";

const HEIGHT = 384;
const MARKS = { open: "", failure: "✗", solution: "✓", improvement: "✓", repeat: "○" };
const SYMBOLS = { root: "", restart: "↻", branch: "", jump: "" };
/** The least and the most pixels from one column, or one row, to the next. */
const COLUMN = [26, 56];
const ROW = [40, 64];

const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));
const clipped = (text: string, most: number): string => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** Names in an array differ at their end, so that is kept. */
const abridged = (name: string, most: number): string =>
  name.length > most ? `${name.slice(0, 3)}…${name.slice(4 - most)}` : name;

/** Where a window of `count` out of `total` starts, once it has moved no more than it must to show `at` with a margin. */
function follow(start: number, at: number, count: number, total: number): number {
  const margin = Math.floor(count / 4);
  return clamp(clamp(start, at + margin - count + 1, at - margin), 0, Math.max(0, total - count));
}

function label({ kind, atom }: Pick<Details, "kind" | "atom">): string {
  const value = atom?.rest
    .replace(/^= | /g, "")
    .replace(/^true$/, "T")
    .replace(/^false$/, "F");
  return value === undefined ? SYMBOLS[kind] : clipped(value, 4);
}

export class TreeView {
  private readonly drawing = svg("svg", { height: HEIGHT, "aria-hidden": "true" });
  readonly element = html(
    "div",
    { class: "tree", tabindex: 0, role: "group", "aria-label": "Search tree. The arrow keys step through it." },
    this.drawing,
  );
  private left = 0;
  private top = 0;

  constructor(onPick: (node: number) => void) {
    this.drawing.addEventListener("click", (event) => {
      const node = (event.target as Element).closest<SVGElement>("[data-node]")?.dataset.node;
      if (node !== undefined) onPick(Number(node));
    });
  }

  draw(position: Position): void {
    const { trace, path } = position;
    const { columns, depths, parents } = trace;
    const current = position.frame.node;
    const width = this.element.clientWidth;
    const gutter = clamp(width / 5, 76, 150);
    const [allColumns, allRows] = [columns[trace.length - 1] + 1, trace.deepest + 1];
    const across = clamp((width - gutter - 8) / allColumns, COLUMN[0], COLUMN[1]);
    const down = clamp((HEIGHT - 24) / allRows, ROW[0], ROW[1]);
    const columnCount = Math.max(1, Math.floor((width - gutter - 8) / across + 0.01));
    const rowCount = Math.floor((HEIGHT - 24) / down + 0.01);
    this.left = follow(this.left, columns[current], columnCount, allColumns);
    this.top = follow(this.top, depths[current], rowCount, allRows);
    const [right, bottom] = [this.left + columnCount - 1, this.top + rowCount - 1];

    // A node stands over the middle of those of its leaves that are in the window, so its ancestors are always in sight.
    const x = (node: number): number => {
      const ends = [columns[node], columns[trace.end(node) - 1]].map((end) => clamp(end, this.left - 1, right + 1));
      const middle = ends[1] < this.left ? ends[1] : (Math.max(ends[0], this.left) + Math.min(ends[1], right)) / 2;
      return gutter + (middle - this.left + 0.5) * across;
    };
    const y = (node: number): number => 22 + (Math.max(depths[node], this.top - 1) - this.top) * down;

    const first = firstWhere(trace.length, (node) => columns[node] >= this.left);
    const nodes: number[] = [];
    for (let node = parents[first]; node >= 0; node = parents[node]) nodes.push(node);
    for (let node = first; node < trace.length && columns[node] <= right; node++) nodes.push(node);

    const [edges, marks]: SVGElement[][] = [[], []];
    for (const node of nodes.filter((node) => depths[node] >= this.top && depths[node] <= bottom + 1)) {
      const state = node > current ? "ahead" : path.at(depths[node])?.node === node ? "on-path" : "behind";
      const parent = parents[node];
      if (parent >= 0)
        edges.push(svg("path", { d: `M${x(parent)} ${y(parent)}L${x(node)} ${y(node)}`, class: `edge ${state}` }));
      if (depths[node] > bottom) continue;
      const [outline, outcome] = [trace.outline(node), trace.outcome(node)];
      const text = label(outline);
      const classes = `node ${state} ${outline.kind} ${outcome}${node === current ? " current" : ""}`;
      const group = svg("g", { "data-node": node, class: classes, transform: `translate(${x(node)} ${y(node)})` });
      const title = svg("title", {}, outline.atom ? `${outline.atom.subject} ${outline.atom.rest}` : outline.kind);
      const shape = svg("rect", { x: -12, y: -11, width: 24, height: 22, rx: outline.kind === "jump" ? 1 : 11 });
      const shown = [
        node === current && svg("circle", { r: 16, class: "halo" }),
        shape,
        svg("text", { y: 4, class: text.length > 2 ? "small" : "" }, text),
        svg("text", { y: node === current ? 30 : 25, class: "mark" }, MARKS[outcome]),
      ];
      marks.push(replace(group, [title, ...(state === "ahead" ? [shape, svg("circle", { r: 3 })] : shown)]));
    }
    if (position.frame.details.kind === "jump") {
      const [from, to] = [current - 1, parents[current]];
      const bend = `${Math.max(x(from), x(to)) + 36} ${(y(from) + y(to)) / 2}`;
      edges.push(svg("path", { d: `M${x(from)} ${y(from)}Q${bend} ${x(to)} ${y(to)}`, class: "edge leap" }));
    }
    const names = path.slice(this.top, bottom + 1).map(({ node, details }) => {
      const name = abridged(details.atom?.subject ?? details.kind, Math.floor(gutter / 7));
      return svg("text", { x: 4, y: y(node) + 4, class: "level" }, name);
    });
    replace(this.drawing, [...edges, ...names, ...marks]);
  }
}
