// A piece of work for the engine. Each has a worker of its own, so it can be ended at any moment, and its memory freed.

import engineUrl from "./built/csp_web_bg.wasm?url";
import type { Crash, Reply, Request } from "./protocol";

// Not `compileStreaming`, which fails where a server does not know the type of the file.
const engine = fetch(engineUrl).then(async (response) => WebAssembly.compile(await response.arrayBuffer()));

function explain(crash: Crash): string {
  // Rust gives up without a panic when memory is refused.
  const isMemory =
    crash.kind === "trap" ? /unreachable|memory/i.test(crash.message) : /capacity overflow/.test(crash.message);
  if (isMemory)
    return "The run is out of memory: it gets 1 GB in the browser. Try a smaller problem, or the csp command.";
  return `The solver failed, which is a fault in csp; please report it. ${crash.message}`;
}

export class Task {
  private readonly worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  private isOver = false;
  private timer: number | undefined;
  private busySince = 0;
  private busySeconds = 0;

  /** The task ends with a fault once it has worked for `limit` seconds in all. */
  constructor(
    request: Request,
    private readonly onReply: (reply: Reply) => void,
    private readonly limit?: number,
  ) {
    const unloaded = (): void => this.fail("The solver could not be loaded. Reload the page to try again.");
    this.worker.addEventListener("error", unloaded);
    this.worker.addEventListener("message", ({ data }: MessageEvent<string>) => {
      if (!this.isOver) this.receive(JSON.parse(data) as Reply | Crash);
    });
    engine.then((module) => {
      this.worker.postMessage(module);
      this.send(request);
    }, unloaded);
  }

  /** Call it only after `idle`. */
  send(request: Request): void {
    if (this.isOver) return;
    this.worker.postMessage(JSON.stringify(request));
    this.busySince = performance.now();
    if (this.limit === undefined) return;
    const message = `Stopped at the limit of ${this.limit} seconds.`;
    this.timer = window.setTimeout(() => this.fail(message), 1000 * (this.limit - this.busySeconds));
  }

  /** No reply comes after this. */
  stop(): void {
    this.isOver = true;
    clearTimeout(this.timer);
    this.worker.terminate();
  }

  private fail(text: string): void {
    if (!this.isOver) this.receive({ kind: "fault", text });
  }

  private receive(reply: Reply | Crash): void {
    if (reply.kind === "panic" || reply.kind === "trap") return this.fail(explain(reply));
    if (reply.kind === "fault") this.stop();
    if (reply.kind === "idle") {
      clearTimeout(this.timer);
      this.busySeconds += (performance.now() - this.busySince) / 1000;
    }
    this.onReply(reply);
  }
}

/** A task of one request. */
export function once(request: Request, onReply: (reply: Reply) => void, limit?: number): Task {
  const task: Task = new Task(
    request,
    (reply) => {
      if (reply.kind === "idle") task.stop();
      onReply(reply);
    },
    limit,
  );
  return task;
}
