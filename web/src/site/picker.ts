// Chooses the current project, which the screens Edit, Watch and Compare share.

import { button, html, labelled } from "../dom";
import { choose, current, exampleNames, keep, LINK_LIMIT, ownNames } from "./projects";

export class Picker {
  private readonly list = html("select");
  readonly element = labelled("Problem", this.list);
  /** Says that the project runs under a limit, if it does. */
  readonly limit = html(
    "div",
    { class: "note controls" },
    `This problem came from a link, so each run stops after ${LINK_LIMIT} seconds.`,
    button("Lift the limit", () => {
      keep({ ...current(), isLimited: false });
      this.list.focus();
      this.change();
    }),
  );

  constructor(private readonly onChange: () => void) {
    this.list.addEventListener("change", () => {
      choose(this.list.value);
      this.change();
    });
    this.draw();
  }

  /** Call it when another project has become the current one. */
  change(): void {
    this.draw();
    this.onChange();
  }

  private draw(): void {
    const group = (label: string, names: string[]): HTMLElement =>
      html(
        "optgroup",
        { label, hidden: names.length === 0 },
        ...names.map((name) => html("option", { value: name }, name)),
      );
    const project = current();
    this.list.replaceChildren(group("Yours", ownNames()), group("Examples", exampleNames));
    this.list.value = project.name;
    this.limit.hidden = !project.isLimited;
  }
}
