// Plays a recorded search. The playground and the page of `--trace` both show this.

import { button, counted, enable, html, labelled, number, replace, select } from "../dom";
import { drawDomains } from "./domains";
import type { Outcome } from "./format";
import { Position } from "./position";
import * as story from "./story";
import type { Trace } from "./trace";
import { TreeView } from "./tree";
import "./viewer.css";

const SPEEDS = [1, 3, 10, 100, 10_000];
const SOLVED: Outcome[] = ["solution", "improvement"];

/** A search that is still being recorded. */
export interface Source {
  /** Asks for the nodes up to this one, and says whether more may come. */
  want(node: number): boolean;
}

export class Viewer {
  private readonly position: Position;
  private readonly tree = new TreeView((node) => this.jump(node));
  private readonly domains = html("div", { class: "domains", tabindex: 0, role: "group", "aria-label": "Domains" });
  private readonly told = html("div", { class: "told", "aria-live": "polite" });
  private readonly removed = html("div", {
    class: "scrolled removed",
    tabindex: 0,
    role: "group",
    "aria-label": "Removed at this step",
  });
  private readonly history = html("div", {
    class: "scrolled history",
    tabindex: 0,
    role: "group",
    "aria-label": "Why values are gone",
  });
  private readonly slider = html("input", { type: "range", min: 0, value: 0, "aria-label": "Step" });
  private readonly counter = html("span", { class: "counter" });
  private readonly cut = html("p", { class: "note" });
  private readonly back = button("Back", () => this.jump(this.node - 1));
  private readonly forward = button("Step", () => this.jump(this.node + 1));
  private readonly player = button("Play", () => this.play(this.frame === undefined), { class: "primary play" });
  private readonly solution = button("Next solution", () => this.seek(() => this.trace.next(this.node, SOLVED)));
  private readonly inspected: HTMLSelectElement;
  private speed = SPEEDS[1];
  /** The pending animation frame, while it plays. */
  private frame: number | undefined;
  /** Finds a node that was asked for, once that has been recorded. */
  private sought: (() => number | undefined) | undefined;
  readonly element: HTMLElement;

  constructor(
    readonly trace: Trace,
    private readonly source: Source = { want: () => false },
  ) {
    this.position = new Position(trace);
    this.position.moveTo(0);
    this.inspected = select(
      trace.header.variables.map(({ name }, place) => [String(place), name]),
      "0",
      () => this.draw(),
    );
    const speeds = SPEEDS.map((speed): [string, string] => [String(speed), `${counted(speed, "step")} a second`]);
    const controls = html(
      "div",
      { class: "controls" },
      button("Start", () => this.jump(0)),
      button("Next dead end", () => this.seek(() => trace.next(this.node, ["failure"]))),
      this.solution,
      button("Skip subtree", () => this.skip()),
      labelled(
        "Speed",
        select(speeds, String(this.speed), (speed) => (this.speed = Number(speed))),
      ),
    );
    const reasons = html(
      "div",
      { class: "panes reasons" },
      html("div", {}, html("p", { class: "caption" }, "Removed at this step"), this.removed),
      html(
        "div",
        { hidden: trace.header.variables.length === 0 },
        html("p", { class: "caption" }, labelled("Why values are gone from", this.inspected)),
        this.history,
      ),
    );
    this.element = html(
      "div",
      { class: "viewer" },
      controls,
      html("div", { class: "controls player" }, this.back, this.player, this.forward, this.slider, this.counter),
      this.cut,
      html("div", { class: "panes stage" }, this.domains, this.told, this.tree.element),
      reasons,
    );
    this.slider.addEventListener("input", () => this.jump(this.slider.valueAsNumber));
    this.element.addEventListener("keydown", (event) => this.press(event));
    this.domains.addEventListener("click", (event) => {
      this.inspected.value =
        (event.target as Element).closest<HTMLElement>("[data-place]")?.dataset.place ?? this.inspected.value;
      this.draw();
    });
    new ResizeObserver(() => this.tree.draw(this.position)).observe(this.tree.element);
    this.draw();
  }

  get node(): number {
    return this.position.frame.node;
  }

  /** Shows that the trace has grown, or that it will grow no more. */
  refresh(): void {
    if (this.sought) this.seek(this.sought);
    this.tree.draw(this.position);
    this.drawControls();
  }

  press(event: KeyboardEvent): void {
    if (
      (event.target as Element).matches("input, select, .scrolled, .domains") ||
      event.altKey ||
      event.ctrlKey ||
      event.metaKey
    )
      return;
    const isOnTree = event.target === this.tree.element;
    const actions: Partial<Record<string, false | (() => void)>> = {
      ArrowLeft: () => this.jump(this.node - 1),
      ArrowRight: () => this.jump(this.node + 1),
      ArrowUp: isOnTree && (() => this.jump(Math.max(0, this.trace.parents[this.node]))),
      ArrowDown: isOnTree && (() => this.skip()),
      Home: isOnTree && (() => this.jump(0)),
      End: isOnTree && (() => this.jump(this.trace.length - 1)),
      " ": isOnTree && (() => this.player.click()),
    };
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  /** Plays from where it is, or at the end from the start; or pauses. */
  play(isPlaying: boolean): void {
    if (this.frame !== undefined) cancelAnimationFrame(this.frame);
    [this.frame, this.sought] = [undefined, undefined];
    this.player.textContent = isPlaying ? "Pause" : "Play";
    this.told.ariaLive = isPlaying ? "off" : "polite";
    if (!isPlaying) return;
    if (this.isAtEnd()) this.show(0);
    let [last, due] = [performance.now(), 1];
    const tick = (): void => {
      const now = performance.now();
      [last, due] = [now, due + (Math.min(now - last, 1000) * this.speed) / 1000];
      if (due >= 1) this.show(this.node + Math.floor(due));
      due %= 1;
      if (this.isAtEnd() || !this.element.isConnected) this.play(false);
      else this.frame = requestAnimationFrame(tick);
    };
    this.frame = requestAnimationFrame(tick);
  }

  jump(node: number): void {
    this.play(false);
    this.show(node);
  }

  private isAtEnd(): boolean {
    return !this.source.want(this.node + 1) && this.node === this.trace.length - 1;
  }

  private skip(): void {
    this.seek(() => (this.trace.end(this.node) < this.trace.length ? this.trace.end(this.node) : undefined));
  }

  private seek(find: () => number | undefined): void {
    const found = find();
    if (found !== undefined) return this.jump(found);
    this.play(false);
    this.sought = this.source.want(this.trace.length) ? find : undefined;
  }

  private show(node: number): void {
    this.position.moveTo(Math.max(0, Math.min(node, this.trace.length - 1)));
    this.source.want(this.node);
    this.inspected.value = String(this.position.frame.details.failure?.emptied ?? this.inspected.value);
    this.draw();
  }

  private drawControls(): void {
    const { length, cut } = this.trace;
    this.slider.max = String(length - 1);
    this.slider.value = String(this.node);
    this.counter.textContent = `Step ${number(this.node)} of ${number(length - 1)}`;
    enable(this.back, this.node > 0);
    enable(this.forward, this.node < length - 1);
    this.cut.hidden = cut === 0;
    this.cut.textContent = `The tree is cut: it shows the first ${counted(length, "node")}, and not ${counted(cut, "more branch", "more branches")}.`;
  }

  private draw(): void {
    const { position } = this;
    this.drawControls();
    drawDomains(this.domains, position);
    const heading = html("p", { class: "heading" }, ...story.heading(position));
    replace(this.told, [heading, story.lesson(position), story.verdict(position), story.objective(position)]);
    replace(this.removed, [story.removals(position)]);
    replace(this.history, [this.inspected.value !== "" && story.history(position, Number(this.inspected.value))]);
    this.tree.draw(position);
  }
}
