// Gets the compiled engine, and then requests.

import { answer, initSync } from "#engine";
import type { Crash } from "./protocol";

self.addEventListener("message", ({ data }: MessageEvent<WebAssembly.Module | string>) => {
  try {
    if (typeof data === "string") answer(data);
    else initSync({ module: data });
  } catch (error) {
    const { name, message } = error as Error;
    self.postMessage(JSON.stringify({ kind: "trap", name, message } satisfies Crash));
  }
});
