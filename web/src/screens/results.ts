// Runs a problem, and shows what comes of it as it comes.

import { button, counted, enable, html, replace } from "../dom";
import type { Fault, Problem, Reply } from "../engine/protocol";
import { once, type Task } from "../engine/task";

const MOST_STANDINGS = 8;

function solution(text: string, picture: string | null): HTMLElement {
  // As an image, a picture can run no script.
  const source = picture && `data:image/svg+xml,${encodeURIComponent(picture)}`;
  const values = html("pre", { tabindex: 0 }, text);
  if (!source) return html("figure", {}, values);
  const zoom = button("", () => (zoom.ariaPressed = String(zoom.ariaPressed !== "true")), {
    class: "picture",
    "aria-pressed": "false",
    title: "Show at full size",
  });
  zoom.append(html("img", { src: source, alt: "A picture of the solution, whose values follow" }));
  return html("figure", {}, zoom, values);
}

export class Results {
  private readonly status = html("p", { class: "status", role: "status" }, "Press Run, or Ctrl+Enter in the editor.");
  private readonly progress = html("p", { class: "progress" });
  private readonly warnings = html("div");
  private readonly standings = html("ol", { class: "standings", "aria-label": "Better solutions and bounds" });
  private readonly best = html("div");
  private readonly summary = html("div");
  private readonly solutions = html("div", { class: "solutions" });
  readonly stopper = button("Stop", () => this.end("Stopped."));
  readonly element = html(
    "section",
    { class: "results", "aria-label": "Results" },
    this.status,
    this.progress,
    this.warnings,
    this.summary,
    this.standings,
    this.best,
    this.solutions,
  );
  private task: Task | undefined;
  private started = 0;

  constructor(private readonly onFault: (fault: Fault) => void) {
    enable(this.stopper, false);
  }

  start(kind: "solve" | "explain", problem: Problem, limit: number | undefined): void {
    this.clear("Running…");
    this.started = performance.now();
    const explain = kind === "solve" ? () => this.start("explain", problem, limit) : undefined;
    this.task = once({ kind, problem }, (reply) => this.receive(reply, explain), limit);
    enable(this.stopper, true);
  }

  clear(words: string): void {
    this.end(words);
    this.status.textContent = words;
    for (const part of [this.progress, this.warnings, this.standings, this.best, this.summary, this.solutions])
      part.replaceChildren();
  }

  private end(words: string): void {
    if (!this.task) return;
    this.task.stop();
    this.task = undefined;
    this.status.textContent = words;
    enable(this.stopper, false);
  }

  private receive(reply: Reply, explain: (() => void) | undefined): void {
    switch (reply.kind) {
      case "warning":
        this.warnings.append(html("p", { class: "note" }, reply.text));
        break;
      case "progress":
        this.progress.textContent = `So far: ${reply.nodes > 0 ? `${counted(reply.nodes, "branch", "branches")} and ` : ""}${counted(BigInt(reply.count), "solution")}.`;
        break;
      case "standing":
        this.standings.append(html("li", {}, `${reply.seconds.toFixed(1)} s: ${reply.text}`));
        if (this.standings.children.length > MOST_STANDINGS) this.standings.firstChild?.remove();
        break;
      case "better":
        replace(this.best, [html("h2", {}, "The best so far"), solution(reply.text, reply.picture)]);
        break;
      case "solution":
        this.best.replaceChildren();
        this.solutions.append(solution(reply.text, reply.picture));
        break;
      case "report": {
        // With several puzzles, each verdict stays with its own.
        const place = reply.isAlone ? this.summary : this.solutions;
        if (reply.summary) place.append(html("pre", { class: "summary", tabindex: 0 }, reply.summary));
        if (explain && reply.isAlone && reply.status === "unsatisfiable") place.append(button("Explain why", explain));
        break;
      }
      case "idle":
        this.progress.textContent = "";
        this.end(`Finished in ${((performance.now() - this.started) / 1000).toFixed(2)} s.`);
        break;
      case "fault":
        this.end(reply.message === undefined ? reply.text : "It can't run: see the error under the editor.");
        if (reply.message !== undefined) this.onFault(reply);
    }
  }
}
