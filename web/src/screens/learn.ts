// The guided lesson, from a student's program to learning.

import * as v from "valibot";
import { button, type Child, counted, html, labelled, range, replace, select } from "../dom";
import type { Problem } from "../engine/protocol";
import { type Link, SIDES } from "../site/schemas";
import { LiveSearch } from "../site/search";
import { asKeys, settingsOf } from "../site/settings";
import { load, save } from "../site/store";
import { type Lesson, LESSONS } from "./lessons";
import type { Screen } from "./screen";

const ROOM = 200_000;

function marked(text: string): Child[] {
  const part = (piece: string, at: number): Child =>
    at % 2 === 0 ? piece : html(piece[0] === "`" ? "code" : "dfn", {}, piece.slice(1, -1));
  return text.split(/(`.+?`|\*.+?\*)/).map(part);
}

function problemOf(lesson: Lesson, n: number): Problem {
  const files = [{ name: "queens.toml", text: `[problem]\nkind = "nqueens"\nn = ${n}\n` }];
  return { files, settings: asKeys(settingsOf(lesson.settings)) };
}

export function open(link: Link): Screen {
  let step = Math.min(link.lesson ?? load("lesson", v.picklist(range(LESSONS.length))) ?? 0, LESSONS.length - 1);
  const [text, sizes, earlier] = [html("div", { class: "prose" }), html("span"), html("span", { class: "earlier" })];
  const search = new LiveSearch({ room: ROOM, isEager: true });
  // The step before runs too, unseen, for its count.
  const rival = new LiveSearch({
    room: 1,
    isEager: true,
    onTotals: ({ nodes }) => {
      earlier.textContent = `On this board, the method of step ${step} takes ${counted(nodes, "branch", "branches")}.`;
    },
  });
  const start = (n: number): void => {
    earlier.textContent = "";
    search.start(problemOf(LESSONS[step], n));
    if (step > 0) rival.start(problemOf(LESSONS[step - 1], n));
    else rival.stop();
  };
  const steps = LESSONS.map(({ title }, at) => button(`${at + 1}. ${title}`, () => show(at)));
  const onward = html("p");
  const show = (at: number): void => {
    step = at;
    save("lesson", step);
    const { title, paragraphs, program, task, n } = LESSONS[step];
    steps.forEach((own, index) => (own.ariaCurrent = index === step ? "step" : null));
    const heading = html("h2", { tabindex: -1 }, title);
    const words = html(
      "div",
      {},
      heading,
      ...paragraphs.map((own) => html("p", {}, ...marked(own))),
      html("p", { class: "note" }, task),
    );
    replace(text, [words, program && html("pre", { tabindex: 0 }, program)]);
    const sides = range(SIDES.most - 3).map((index): [string, string] => [String(index + 4), String(index + 4)]);
    replace(sizes, [
      labelled(
        "Board size",
        select(sides, String(n), (side) => start(Number(side))),
      ),
    ]);
    const next = (): void => {
      show(step + 1);
      text.querySelector("h2")?.focus();
    };
    const links = [
      "Now ",
      html("a", { href: "#compare" }, "compare these methods"),
      " on other problems, or ",
      html("a", { href: "#edit" }, "write a model"),
      ".",
    ];
    replace(
      onward,
      step + 1 < LESSONS.length ? [button(`Next: ${LESSONS[step + 1].title}`, next, { class: "primary" })] : links,
    );
    start(n);
  };
  show(step);
  return {
    element: html(
      "div",
      {},
      html("h1", {}, "From backtracking to a solver"),
      html("div", { class: "controls tabs" }, ...steps),
      text,
      html("div", { class: "controls" }, sizes, earlier),
      search.element,
      onward,
    ),
    share: () => ({ lesson: step }),
    close: () => [search, rival].forEach((own) => own.stop()),
  };
}
