// The line at the top of the page for what concerns no one screen.

import { button, type Child, html, replace } from "../dom";

export const notices = html("div", { class: "notices", role: "status" });

export function notify(...words: Child[]): void {
  const dismiss = button("Dismiss", () => notices.replaceChildren());
  replace(notices, [html("div", { class: "note controls" }, ...words, dismiss)]);
}
