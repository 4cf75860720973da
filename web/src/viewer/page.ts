// The script of the page that `--trace` writes.

import "../theme.css";
import type { Batch, Header } from "./format";
import { Trace } from "./trace";
import { Viewer } from "./viewer";

const { header, batch } = JSON.parse(document.getElementById("data")?.textContent ?? "") as {
  header: Header;
  batch: Batch;
};
const trace = new Trace(header);
trace.append(batch);
if (trace.length > 0) {
  const viewer = new Viewer(trace);
  document.querySelector("main")?.append(viewer.element);
  viewer.refresh();
  document.addEventListener("keydown", (event) => {
    if (event.target === document.body) viewer.press(event);
  });
}
