// Edit a problem and its sheets, and run it.

import { button, html, replace } from "../dom";
import type { Fault, Problem, TextFile } from "../engine/protocol";
import { once, type Task } from "../engine/task";
import { download, isProblem, read } from "../site/disk";
import { notify } from "../site/notice";
import { Picker } from "../site/picker";
import { adopt, current, discard, isExample, keep, limitOf } from "../site/projects";
import { type Link, MOST_FILES } from "../site/schemas";
import { Editor } from "./editor";
import { Results } from "./results";
import type { Screen } from "./screen";

/** The text is checked once typing has paused this long, in milliseconds, and for at most so many seconds. */
const CHECK_DELAY = 400;
const CHECK_LIMIT = 3;

class Edit implements Screen {
  private readonly editor = new Editor(
    () => this.edited(),
    () => this.run(),
  );
  private readonly results = new Results((fault) => this.showFault(fault));
  private readonly picker = new Picker(() => this.load());
  private readonly tabs = html("div", { class: "controls tabs", role: "group", "aria-label": "Files" });
  private readonly faultView = html("div", { role: "alert" });
  private readonly discarder = button("", () => this.discard());
  private project = current();
  private file = this.project.files[0];
  private fault: Fault | undefined;
  private checker: Task | undefined;
  private timer: number | undefined;
  readonly element: HTMLElement;

  constructor() {
    const chooser = html("input", { type: "file", multiple: true, hidden: true });
    chooser.addEventListener("change", () => {
      const files = [...(chooser.files ?? [])];
      chooser.value = "";
      Promise.all(files.map(read))
        .then((texts) => this.add(texts))
        .catch((error: Error) => notify(error.message));
    });
    const actions = [
      button("Run", () => this.run(), { class: "primary" }),
      this.results.stopper,
      button("Watch the search", () => (location.hash = "watch")),
      button("Open files", () => chooser.click()),
      button("Save file", () => download(this.file)),
      this.discarder,
    ];
    this.element = html(
      "div",
      {},
      html("div", { class: "controls" }, html("h1", {}, "Edit a model"), this.picker.element),
      this.picker.limit,
      html("div", { class: "controls" }, ...actions, chooser),
      html(
        "div",
        { class: "halves" },
        html("div", {}, this.tabs, this.editor.element, this.faultView),
        this.results.element,
      ),
    );
    this.load();
  }

  share(): Link {
    return { project: this.project };
  }

  close(): void {
    this.stopChecking();
    this.results.clear("");
    this.editor.close();
  }

  private get problem(): Problem {
    return { files: structuredClone(this.project.files), settings: [] };
  }

  private load(): void {
    this.project = current();
    this.discarder.textContent = isExample(this.project.name) ? "Restore the example" : "Delete";
    this.results.clear("Press Run, or Ctrl+Enter in the editor.");
    replace(
      this.tabs,
      this.project.files.map((file) => button(file.name, () => this.show(file))),
    );
    this.show(this.project.files[0]);
    this.showFault(undefined);
    this.check();
  }

  private show(file: TextFile): void {
    this.file = file;
    this.project.files.forEach((own, at) => (this.tabs.children[at].ariaCurrent = own === file ? "true" : null));
    this.editor.show(file);
    this.editor.mark(this.fault);
  }

  private edited(): void {
    keep(this.project);
    this.check();
  }

  private stopChecking(): void {
    clearTimeout(this.timer);
    this.checker?.stop();
  }

  private check(): void {
    this.stopChecking();
    this.timer = window.setTimeout(() => {
      this.checker = once(
        { kind: "check", problem: this.problem },
        // A check that takes too long has found nothing.
        (reply) => this.showFault(reply.kind === "fault" && reply.message !== undefined ? reply : undefined),
        CHECK_LIMIT,
      );
    }, CHECK_DELAY);
  }

  private run(): void {
    this.stopChecking();
    this.showFault(undefined);
    this.results.start("solve", this.problem, limitOf(this.project));
  }

  private showFault(fault: Fault | undefined): void {
    this.fault = fault;
    this.editor.mark(fault);
    if (!fault) return this.faultView.replaceChildren();
    const [path, line] = fault.position ?? [];
    const file = this.project.files.find(({ name }) => name === path?.split("/").at(-1));
    const visit = (own: TextFile) => (): void => {
      this.show(own);
      this.editor.goTo(fault);
    };
    const words = fault.position && [`${fault.position.join(":")}: ${fault.message}`, fault.advice].join("\n");
    const text = html("pre", { class: "fault", tabindex: 0 }, words ?? fault.text);
    replace(this.faultView, [text, file && button(`Go to line ${line} of ${file.name}`, visit(file))]);
  }

  /** A problem file starts a project, with the files that come with it. Sheets alone join the current one. */
  private add(files: TextFile[]): void {
    const main = files.find(({ name }) => /\.toml$/i.test(name)) ?? files.find(isProblem);
    const known = main ? [main] : this.project.files;
    const replaced = known.map((old) => files.find(({ name }) => name === old.name) ?? old);
    const all = [...replaced, ...files.filter((file) => !replaced.includes(file))];
    if (all.length > MOST_FILES) throw new Error(`A problem can have at most ${MOST_FILES} files here.`);
    if (main) adopt(main.name, all, false);
    else keep({ ...this.project, files: all });
    const unnamed = files.filter((file) => file !== main && !all[0].text.includes(file.name));
    if (unnamed.length > 0)
      notify(`${all[0].name} does not use ${unnamed[0].name} yet. Name it under [data], or as a file.`);
    this.picker.change();
  }

  private discard(): void {
    const { name } = this.project;
    if (!confirm(isExample(name) ? `Drop your changes to ${name}?` : `Delete ${name} from this browser?`)) return;
    discard(name);
    this.picker.change();
  }
}

export const open = (): Screen => new Edit();
