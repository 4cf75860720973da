// Two settings on one problem, side by side.

import * as v from "valibot";
import { button, html, number, replace } from "../dom";
import type { Totals } from "../engine/protocol";
import { Picker } from "../site/picker";
import { current, limitOf } from "../site/projects";
import { type Link, type Settings, SettingsSchema } from "../site/schemas";
import { LiveSearch } from "../site/search";
import { asKeys, settingsForm, settingsOf } from "../site/settings";
import { load, save } from "../site/store";
import type { Screen } from "./screen";

const ROOM = 100_000;
const NAMES = ["A", "B"];
const textbook = { variable_order: "input", branching: "d-way", propagation: "forward-checking", learning: "false" };
const PAIRS: Record<string, Partial<Settings>[]> = {
  "Backtracking against forward checking": [{ ...textbook, propagation: "none" }, textbook],
  "Input order against first-fail": [textbook, { ...textbook, variable_order: "dom" }],
  "First-fail against your formula": [
    { ...textbook, variable_order: "dom" },
    { ...textbook, variable_order: "formula", formula: "size + abs(index - 3.5) / 10" },
  ],
};

function conclusion([a, b]: (Totals | undefined)[]): string {
  if (!a || !b) return "";
  if (a.nodes === b.nodes) return `Both took ${number(a.nodes)} branches.`;
  const [winner, fewer, more] = a.nodes < b.nodes ? [NAMES[0], a.nodes, b.nodes] : [NAMES[1], b.nodes, a.nodes];
  const share = ((100 * fewer) / more).toLocaleString("en", { maximumSignificantDigits: 3 });
  return `${winner} took fewer branches: ${number(fewer)} against ${number(more)}, or ${share}%.`;
}

export function open(link: Link): Screen {
  const stored = link.compare ?? load("compare", v.tuple([SettingsSchema, SettingsSchema]));
  let settings = stored ?? Object.values(PAIRS)[0].map(settingsOf);
  const totals: (Totals | undefined)[] = [];
  const verdict = html("p", { class: "conclusion", role: "status" });
  const forms = NAMES.map(() => html("div"));
  const searches = NAMES.map((_, side) => {
    const onTotals = (own: Totals): void => {
      totals[side] = own;
      verdict.textContent = conclusion(totals);
    };
    return new LiveSearch({ room: ROOM, isEager: true, onTotals });
  });
  const start = (side: number): void => {
    save("compare", settings);
    [totals[side], verdict.textContent] = [undefined, ""];
    const project = current();
    searches[side].start({ files: project.files, settings: asKeys(settings[side]) }, limitOf(project));
  };
  const startBoth = (): void =>
    forms.forEach((form, side) => {
      replace(form, [settingsForm(settings[side], () => start(side))]);
      start(side);
    });
  const pairs = Object.entries(PAIRS).map(([name, pair]) =>
    button(name, () => {
      settings = pair.map(settingsOf);
      startBoth();
    }),
  );
  const viewers = () => searches.flatMap(({ viewer }) => viewer ?? []);
  const together = [
    button("Play both", () => viewers().forEach((viewer) => viewer.play(true)), { class: "primary" }),
    button("Step both", () => viewers().forEach((viewer) => viewer.jump(viewer.node + 1))),
    button("Pause both", () => viewers().forEach((viewer) => viewer.play(false))),
  ];
  const sides = NAMES.map((name, side) =>
    html(
      "section",
      { "aria-label": `Setting ${name}` },
      html("h2", {}, `Setting ${name}`),
      forms[side],
      searches[side].element,
    ),
  );
  const picker = new Picker(startBoth);
  startBoth();
  return {
    element: html(
      "div",
      {},
      html("div", { class: "controls" }, html("h1", {}, "Compare two settings"), picker.element),
      picker.limit,
      html("div", { class: "controls" }, ...pairs),
      html("div", { class: "controls" }, ...together, verdict),
      html("div", { class: "halves" }, ...sides),
    ),
    share: () => ({ project: current(), compare: [settings[0], settings[1]] }),
    close: () => searches.forEach((search) => search.stop()),
  };
}
