// A form for keys of `[search]`.

import * as v from "valibot";
import { html, labelled, select } from "../dom";
import { type Settings, SettingsSchema } from "./schemas";

const FORMULA = "formula";
const USUAL_FORMULA = "size / (1 + wdeg)";

type Choice = Exclude<keyof Settings, "formula">;
const CHOICES: Record<Choice, [label: string, options: Record<string, string>]> = {
  propagation: [
    "Propagation",
    {
      none: "none (backtracking)",
      "forward-checking": "forward checking",
      value: "value",
      bounds: "bounds",
      domain: "domain",
      singleton: "singleton",
    },
  ],
  variable_order: [
    "Variable order",
    {
      input: "input order",
      dom: "first-fail (dom)",
      "dom-wdeg": "dom-wdeg",
      activity: "activity",
      random: "random",
      [FORMULA]: "a formula",
    },
  ],
  value_order: [
    "Value order",
    { min: "least", max: "greatest", middle: "middle", "least-constraining": "least constraining", random: "random" },
  ],
  branching: ["Branching", { "d-way": "each value (d-way)", binary: "= or ≠ (binary)", split: "halves (split)" }],
  learning: ["Learning", { true: "on", false: "off" }],
  goal: ["Goal", { first: "one solution", count: "all solutions", best: "the best" }],
};

export const settingsOf = (some: Partial<Settings>): Settings => v.parse(SettingsSchema, some);

export function asKeys({ formula, ...choices }: Settings): [string, string][] {
  if (choices.variable_order === FORMULA) {
    choices.variable_order = `{ minimize = ${JSON.stringify(formula || USUAL_FORMULA)} }`;
  }
  return Object.entries(choices).flatMap(([key, value]): [string, string][] =>
    value ? [[`search.${key}`, value]] : [],
  );
}

/** It changes `settings` in place. */
export function settingsForm(settings: Settings, onChange: () => void): HTMLElement {
  const formula = html("input", { type: "text", spellcheck: "false", autocapitalize: "off" });
  formula.value = settings.formula || USUAL_FORMULA;
  formula.addEventListener("change", () => {
    settings.formula = formula.value;
    onChange();
  });
  const formulaRow = html(
    "div",
    { class: "formula", hidden: settings.variable_order !== FORMULA },
    labelled("Pick the variable with the least", formula),
    html(
      "small",
      {},
      "Of size, min, max, regret, index, degree, ddeg, wdeg, depth and random, with + - * / ^ and abs(). Enter applies it.",
    ),
  );
  const fields = (Object.keys(CHOICES) as Choice[]).map((key) => {
    const [label, options] = CHOICES[key];
    const list = select([["", "as in the file"], ...Object.entries(options)], settings[key], (value) => {
      settings[key] = value;
      formulaRow.hidden = settings.variable_order !== FORMULA;
      onChange();
    });
    return labelled(label, list);
  });
  return html("div", { class: "settings" }, ...fields, formulaRow);
}
