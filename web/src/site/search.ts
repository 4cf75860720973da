// A search that the engine records while the viewer plays it. The engine stays a little ahead, and then waits.

import { button, counted, enable, html, number, replace } from "../dom";
import type { Problem, Reply, Totals } from "../engine/protocol";
import { Task } from "../engine/task";
import { Trace } from "../viewer/trace";
import { Viewer } from "../viewer/viewer";

const LOOKAHEAD = 20_000;

interface Options {
  /** The most nodes to keep. */
  room: number;
  /** Whether it runs to its end unasked. */
  isEager: boolean;
  onTotals?: (totals: Totals) => void;
}

export function tally({ nodes, failures }: Totals): string {
  return `${counted(nodes, "branch", "branches")} and ${counted(failures, "dead end")}`;
}

export class LiveSearch {
  private readonly status = html("span", { class: "status", role: "status" });
  private readonly progress = html("span", { class: "progress" });
  private readonly finisher = button("Search to the end", () => this.want(Infinity));
  private readonly stopper = button("Stop", () => this.end("Stopped."));
  private readonly body = html("div");
  readonly element = html(
    "div",
    { class: "search" },
    html("div", { class: "controls" }, this.finisher, this.stopper, this.status, this.progress),
    this.body,
  );
  viewer: Viewer | undefined;
  private trace: Trace | undefined;
  private task: Task | undefined;
  private isWaiting = false;
  private wanted = 0;

  constructor(private readonly options: Options) {
    this.finisher.hidden = options.isEager;
  }

  start(problem: Problem, limit?: number): void {
    this.stop();
    [this.viewer, this.trace, this.isWaiting] = [undefined, undefined, false];
    this.wanted = this.options.isEager ? Infinity : LOOKAHEAD;
    this.body.replaceChildren();
    this.task = new Task({ kind: "record", problem, room: this.options.room }, (reply) => this.receive(reply), limit);
    this.tell("Searching…");
  }

  stop(): void {
    this.viewer?.play(false);
    this.task?.stop();
    this.task = undefined;
  }

  private tell(words: string): void {
    if (this.status.textContent !== words) this.status.textContent = words;
    const seen = this.trace && `${number(this.trace.length + this.trace.cut)} nodes so far.`;
    this.progress.textContent = (this.task && seen) ?? "";
    enable(this.stopper, this.task !== undefined);
    enable(this.finisher, this.task !== undefined && this.wanted < Infinity);
  }

  private end(words: string): void {
    if (!this.task) return;
    this.task.stop();
    this.task = undefined;
    this.tell(words);
    this.viewer?.refresh();
  }

  /** Says whether the viewer may get more nodes. */
  private want(node: number): boolean {
    this.wanted = Math.max(this.wanted, node + LOOKAHEAD);
    if (!this.task || !this.trace) return false;
    if (this.isWaiting && this.trace.length + this.trace.cut < this.wanted) {
      this.isWaiting = false;
      this.task.send({ kind: "more" });
    }
    this.tell(this.isWaiting ? "The search waits for you." : "Searching…");
    return this.trace.cut === 0;
  }

  private receive(reply: Reply): void {
    switch (reply.kind) {
      case "header":
        this.trace = new Trace(reply.header);
        break;
      case "batch":
        this.trace?.append(reply.batch);
        if (!this.viewer && this.trace?.length) {
          this.viewer = new Viewer(this.trace, { want: (node) => this.want(node) });
          this.body.append(this.viewer.element);
        }
        this.viewer?.refresh();
        break;
      case "idle":
        this.isWaiting = this.trace !== undefined;
        if (this.isWaiting) this.want(0);
        else this.task?.send({ kind: "more" });
        break;
      case "totals": {
        const summary = reply.summary
          .split("\n")
          .filter(Boolean)
          .map((line) => `${line.replace(/\.$/, "")}. `)
          .join("");
        this.end(`${summary}The search took ${tally(reply)}.`);
        this.options.onTotals?.(reply);
        break;
      }
      case "fault":
        this.end(this.viewer ? reply.text : "It can't run.");
        if (!this.viewer) replace(this.body, [html("pre", { class: "fault", role: "alert", tabindex: 0 }, reply.text)]);
    }
  }
}
