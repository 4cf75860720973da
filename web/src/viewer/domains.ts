// The domains at a node: a board, a grid for each array of two dimensions or more, and a list for the others.

import { type Child, counted, html, range, replace } from "../dom";
import { boardLegend, drawBoard, WIDEST_BOARD } from "./board";
import type { Variable, VariableArray } from "./format";
import type { Position } from "./position";
import { each, has, only, size, spell, type Values, without, word } from "./values";

/** A domain of up to so many values is written value by value, and a wider one as ranges. */
const MOST_LISTED = 10n;
const TRUTHS: Partial<Record<string, string>> = { true: "■", false: "–" };

const isTruth = ({ words }: Variable): boolean => words[0] === "false" || words[1] === "true";

function contents(position: Position, place: number, boxes: VariableArray["boxes"]): Child[] {
  const variable = position.trace.header.variables[place];
  const domain = position.domains[place];
  const before: Values = position.frame.before.get(place) ?? domain;
  const value = only(domain);
  const isBoolean = isTruth(variable);
  if (value !== undefined) return [(isBoolean && TRUTHS[word(value, variable)]) || word(value, variable)];
  if (isBoolean && domain.length > 0) return ["?"];
  const mark = (own: bigint): HTMLElement => html(has(domain, own) ? "span" : "del", {}, word(own, variable));
  if (boxes && size(position.initial[place]) <= 16n) {
    const marks = [...each(position.initial[place])].map((own) => (has(before, own) ? mark(own) : html("span")));
    return [html("span", { class: `pencil across-${Math.min(4, boxes[1])}` }, ...marks)];
  }
  if (size(position.initial[place]) <= MOST_LISTED)
    return [...each(before)].flatMap((own, at) => [at > 0 && ", ", mark(own)]);
  return [
    spell(domain, variable),
    before !== domain && html("del", { class: "wide" }, spell(without(before, domain), variable)),
  ];
}

function cell(
  tag: "td" | "span",
  position: Position,
  place: number,
  boxes: VariableArray["boxes"] = null,
): HTMLElement {
  const { details, before } = position.frame;
  const isBlamed = details.failure?.emptied === place || details.failure?.clash.includes(place);
  const classes = ["cell", position.standing(place), before.has(place) && "changed", isBlamed && "blamed"];
  const title = `${position.trace.header.variables[place].name}: ${position.standing(place)}`;
  return html(
    tag,
    { class: classes.filter(Boolean).join(" "), "data-place": place, title },
    ...contents(position, place, boxes),
  );
}

function grids(position: Position, { name, first, count, axes, boxes }: VariableArray): HTMLElement[] {
  const [[height, rowNames], [width, columnNames]] = axes.slice(-2);
  return range(Math.ceil(count / (height * width))).map((layer) => {
    const start = layer * height * width;
    let [title, rest] = ["", layer];
    for (const [length, names] of axes.slice(0, -2).reverse()) {
      [title, rest] = [`[${names[rest % length]}]${title}`, Math.floor(rest / length)];
    }
    const rows = range(Math.min(height, Math.ceil((count - start) / width))).map((row) => {
      const cells = range(Math.min(width, count - start - row * width)).map((column) => {
        const element = cell("td", position, first + start + row * width + column, boxes);
        element.classList.toggle("box-left", boxes !== null && column % boxes[1] === 0);
        element.classList.toggle("box-top", boxes !== null && row % boxes[0] === 0);
        return element;
      });
      return html("tr", {}, html("th", { scope: "row" }, rowNames[row]), ...cells);
    });
    const head = html("tr", {}, html("td"), ...columnNames.map((text) => html("th", { scope: "col" }, text)));
    return html("table", { class: boxes ? "grid boxed" : "grid" }, html("caption", {}, name + title), head, ...rows);
  });
}

function list(position: Position, { first, count }: VariableArray): HTMLElement[] {
  return range(count).map((at) =>
    html(
      "span",
      { class: "variable" },
      html("span", { class: "name" }, position.trace.header.variables[first + at].name),
      cell("span", position, first + at),
    ),
  );
}

function legend(hasTruths: boolean): HTMLElement {
  const sample = (classes: string, text: string): HTMLElement => html("span", { class: `cell ${classes}` }, text);
  const samples = ["given", "chosen", "forced"].map((standing) => sample(standing, standing));
  return html(
    "p",
    { class: "legend" },
    ...samples,
    sample("changed", "narrowed now"),
    html("del", {}, "just removed"),
    sample("blamed", "in the conflict"),
    hasTruths && "■ true, – false, ? either",
  );
}

export function drawDomains(element: HTMLElement, position: Position): void {
  const { board, arrays, variables, hiddenVariables } = position.trace.header;
  const side = board !== null && board <= WIDEST_BOARD ? board : 0;
  const others = arrays.filter((array) => array.first + array.count > side);
  const [flat, deep] = [
    others.filter((array) => array.axes.length < 2),
    others.filter((array) => array.axes.length >= 2),
  ];
  replace(element, [
    ...(side > 0 ? [drawBoard(position, side), boardLegend()] : []),
    ...deep.flatMap((array) => grids(position, array)),
    flat.length > 0 && html("div", { class: "variables" }, ...flat.flatMap((array) => list(position, array))),
    others.length > 0 && legend(variables.some(isTruth)),
    hiddenVariables > 0 && html("p", {}, `${counted(hiddenVariables, "more variable")} can't be shown.`),
  ]);
}
