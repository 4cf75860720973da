// Prints the figures of docs/benchmarks.md. Run it with `npm run bench`.

import type { Page } from "@playwright/test";
import { csp, expect, model, queens, test, watch } from "./site";

/** The milliseconds from setting a control, or clicking a button, until `selector` shows `words`. */
const timed = (page: Page, control: string, value: string, selector: string, words: string) =>
  page.evaluate(
    async ([control, value, selector, words]) => {
      const started = performance.now();
      if (control === "button")
        [...document.querySelectorAll("button")].find((own) => own.textContent === value).click();
      else Object.assign(document.querySelector(control), { value }).dispatchEvent(new Event("change"));
      while (!document.querySelector(selector)?.textContent.includes(words))
        await new Promise((done) => setTimeout(done, 2));
      return Math.round(performance.now() - started);
    },
    [control, value, selector, words],
  );

test("12 queens", async ({ page }) => {
  await page.goto("");
  await expect(page.locator(".count")).toHaveText("92 solutions");
  console.log("first screen, ms:", await timed(page, "select", "12", ".count", "14,200"));
  await model(page, queens(12, "[search]\ngoal = 'count'\nengine = 'generic'"));
  console.log("generic engine, ms:", await timed(page, "button", "Run", ".summary", "14200"));
  const flags = ["--count", "--threads", "1", "--format", "json", "--set", "search.engine=generic"];
  console.log("the command's generic engine, ms:", 1000 * JSON.parse(csp("queens", "12", ...flags)).stats.seconds);
});

test("a million nodes", async ({ page }) => {
  await model(page, queens(13, "[search]\ngoal = 'count'\nvariable_order = 'dom'"));
  await watch(page, "mine.toml");
  console.log("recording, ms:", await timed(page, "button", "Search to the end", ".status", "73712"));
  await page.getByRole("slider").fill("1000000");
  const perStep = await page.evaluate(() => {
    const [started, steps] = [performance.now(), 200];
    for (let step = 0; step < steps; step++) {
      document.querySelector(".tree").dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
      document.body.getBoundingClientRect();
    }
    return (performance.now() - started) / steps;
  });
  console.log("a step with its layout, ms:", perStep, await page.locator(".counter").innerText());
  const browser = await page.context().newCDPSession(page);
  await browser.send("HeapProfiler.collectGarbage");
  console.log("the page's heap:", await browser.send("Runtime.getHeapUsage"));
});
