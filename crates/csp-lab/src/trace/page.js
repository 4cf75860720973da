/* global document */
"use strict";

const WIDEST_BOARD = 64;
const DEEPEST_INDENT = 60;
const byId = (id) => document.getElementById(id);
const { variables, board, piece, nodes, count: solutions } = JSON.parse(byId("data").textContent);
let selected = 0;

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

// Nodes come in the order of the search, so a subtree is a run of them.
nodes.forEach((node) => {
  Object.assign(node, { depth: node.parent === null ? 0 : nodes[node.parent].depth + 1, size: 1 });
  node.isFolded = nodes.length > 200 && node.depth > 0;
});
for (const node of nodes.toReversed()) {
  if (node.parent !== null) nodes[node.parent].size += node.size;
}

function pathTo(index) {
  const path = [];
  for (let at = index; at !== null; at = nodes[at].parent) path.push(nodes[at]);
  return path.reverse();
}

function domainsAt(index) {
  const domains = variables.map((variable) => variable.domain);
  for (const node of pathTo(index)) node.changes.forEach(([place, domain]) => (domains[place] = domain));
  return domains.map((domain) => domain.map((range) => range.map(BigInt)));
}

function without(before, after) {
  return before.flatMap(([low, high]) => {
    const gaps = [];
    for (const [from, to] of after.filter(([from, to]) => to >= low && from <= high)) {
      if (from > low) gaps.push([low, from - 1n]);
      low = to + 1n;
    }
    return low <= high ? [...gaps, [low, high]] : gaps;
  });
}

function describe(domain, { words }) {
  const range = ([low, high]) => {
    if (high - low > 1n && !(low in words && high in words)) return `${low}..${high}`;
    return Array.from({ length: Number(high - low) + 1 }, (_, at) => low + BigInt(at))
      .map((value) => words[value] ?? value)
      .join(", ");
  };
  return domain.map(range).join(", ");
}

function drawBoard(before, after) {
  const has = (domain, value) => domain.some(([low, high]) => low <= value && value <= high);
  const squares = after.slice(0, board).flatMap((domain, row) =>
    Array.from({ length: board }, (_, column) => {
      if (!has(domain, column)) return element("div", "", has(before[row], column) ? "pruned" : "gone");
      return element("div", domain.length === 1 && domain[0][0] === domain[0][1] ? piece : "");
    }),
  );
  byId("board").style.cssText = `grid-template-columns: repeat(${board}, 1fr); font-size: ${Math.min(240 / board, 48)}px`;
  byId("board").replaceChildren(...squares);
}

const classOf = (node) => (node.failure !== null ? "failure" : node.is_solution ? "solution" : "");

function drawDetails() {
  const node = nodes[selected];
  const [before, after] = [domainsAt(node.parent), domainsAt(selected)];
  byId("decision").textContent = `Node ${selected}, depth ${node.depth}: ${node.decision}`;
  const outcomes = { failure: `Failed: ${node.failure}`, solution: "A solution." };
  byId("outcome").textContent = outcomes[classOf(node)] ?? (node.uncounted ? `A solution that is not counted: ${node.uncounted}.` : "No conflict.");
  byId("outcome").className = classOf(node);
  if (board !== null && board <= WIDEST_BOARD) drawBoard(before, after);
  const rows = variables.map((variable, place) => {
    const row = element("tr", "");
    const pruned = element("td", describe(without(before[place], after[place]), variable), "pruned");
    row.append(element("td", variable.name), element("td", describe(after[place], variable)), pruned);
    return row;
  });
  byId("domains").replaceChildren(...rows);
}

function drawRow(index) {
  const node = nodes[index];
  const row = element("div", "", `row ${classOf(node)} ${index === selected ? "selected" : ""}`);
  const leaf = { failure: "✗", solution: "✓" }[classOf(node)] ?? (node.uncounted ? "○" : "·");
  const toggle = element("button", node.size === 1 ? leaf : node.isFolded ? "▸" : "▾");
  toggle.disabled = node.size === 1;
  if (node.size > 1) toggle.ariaExpanded = String(!node.isFolded);
  toggle.onclick = (event) => {
    event.stopPropagation();
    node.isFolded = !node.isFolded;
    drawTree();
  };
  row.onclick = () => select(index);
  row.style.paddingLeft = `${Math.min(node.depth, DEEPEST_INDENT)}em`;
  row.append(toggle, node.decision);
  if (node.isFolded && node.size > 1) row.append(element("small", `${node.size - 1} below`));
  return row;
}

function drawTree() {
  const rows = [];
  for (let at = 0; at < nodes.length; at += nodes[at].isFolded ? nodes[at].size : 1) rows.push(drawRow(at));
  byId("tree").replaceChildren(...rows);
}

function select(index) {
  if (!nodes[index]) return;
  selected = index;
  pathTo(nodes[index].parent).forEach((node) => (node.isFolded = false));
  drawTree();
  drawDetails();
  document.querySelector(".selected").scrollIntoView({ block: "nearest" });
}

function foldAll(isFolded) {
  nodes.forEach((node) => (node.isFolded = isFolded));
  drawTree();
}

byId("previous").onclick = () => select(selected - 1);
byId("next").onclick = () => select(selected + 1);
byId("solution").onclick = () => select(nodes.findIndex((node, at) => at > selected && node.is_solution));
byId("fold").onclick = () => foldAll(true);
byId("unfold").onclick = () => foldAll(false);
document.onkeydown = (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step) select(selected + step);
};
const failures = nodes.filter((node) => node.failure !== null).length;
byId("summary").textContent = `Nodes: ${nodes.length}. Failures: ${failures}. Solutions: ${solutions}.`;
select(0);
