import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Page } from "@playwright/test";
import { csp, examples, expect, link, model, press, queens, ROOT, test, upload } from "./site";

const status = (page: Page) => page.locator(".results .status");
const untimed = (text: string) => text.replace(/^seconds: .*/m, "").trimEnd();
const editor = (page: Page) => page.getByRole("textbox", { name: /^Text of/ });

/** The best colouring of a complete graph, which plain search finds at once and never proves. */
const ENDLESS = `[problem]
kind = "model"
constraints = ["all([x[i] != x[j] for i in 0..29 for j in 0..29 if i < j])"]
minimize = "max(x)"
[variables]
x = { shape = [30], domain = "0..40" }
[search]
method = "plain"
`;

test("each example gives the command's answer", async ({ page }) => {
  await page.goto("#edit");
  await expect(page.getByLabel("Problem").locator("option")).toHaveText(
    examples()
      .map((path) => basename(path))
      .sort(),
  );
  for (const path of examples()) {
    await page.getByLabel("Problem").selectOption(basename(path));
    await press(page, "Run");
    await expect(status(page), path).toContainText("Finished");
    const shown = await page.locator(".solutions pre").allTextContents();
    const summary = await page.locator(".summary").allTextContents();
    expect.soft(untimed([...shown, ...summary].join("\n\n")), path).toBe(untimed(csp("solve", path, "--threads", "1")));
  }
});

test("schedules, grids and boards have pictures", async ({ page }) => {
  await page.goto("#edit");
  for (const [name, words] of [
    ["job-shop", "machine, m = 5"],
    ["ward", "<rect"],
    ["queens-8", "8 queens"],
  ]) {
    await page.getByLabel("Problem").selectOption(`${name}.toml`);
    await press(page, "Run");
    const picture = page.locator(".solutions img");
    await expect(picture).not.toHaveJSProperty("naturalWidth", 0);
    expect(decodeURIComponent(await picture.getAttribute("src"))).toContain(words);
  }
});

test("an error is shown at its line while one types, and the edit survives a reload", async ({ page }) => {
  await page.goto("#edit");
  await page.getByLabel("Problem").selectOption("queens-model.toml");
  await page.getByText("all_different(q)").click();
  await page.keyboard.press("End");
  await page.keyboard.insertText('\n  "qq[0] == 1",');
  await expect(page.getByRole("alert")).toContainText("queens-model.toml:6:4");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("qq");
  await page.reload();
  await press(page, "Go to line 6 of queens-model.toml");
  await page.keyboard.press("Delete");
  await page.keyboard.press("Control+Enter");
  await expect(page.locator(".solutions")).toContainText("q = [1, ");
  await expect(page.getByRole("alert")).toBeHidden();
  page.on("dialog", (dialog) => dialog.accept());
  await press(page, "Restore the example");
  await expect(editor(page)).not.toContainText("q[0] == 1");
});

test("a sheet from the disk is read as the command reads it", async ({ page }) => {
  const staff = readFileSync(join(ROOT, "examples/ward/staff.csv"), "utf8") + "Zoë,1\n";
  await page.goto("#edit");
  await page.getByLabel("Problem").selectOption("ward.toml");
  await upload(page, { "staff.csv": Buffer.from(`\uFEFF${staff.replaceAll("\n", "\r\n")}`, "utf16le") });
  await expect(async () => {
    await press(page, "Run");
    await expect(page.locator(".solutions")).toContainText("Zoë:", { timeout: 10_000 });
  }).toPass();
  await upload(page, { "staff.csv": Buffer.from(staff, "latin1") });
  await expect(page.getByRole("alert")).toContainText("UTF-8");
  await upload(page, { "staff.xlsx": "PK\x03\x04\0\0" });
  await expect(page.locator(".notices")).toContainText("Save a spreadsheet as CSV");
  await upload(page, { "triangle.col": "p edge 3 3\ne 1 2\ne 2 3\ne 1 3\n" });
  await expect(editor(page)).toContainText("p edge");
  await press(page, "Run");
  await expect(page.locator(".summary")).toHaveText("Objective 3 (optimal)");
});

test("a long list is counted whole and shown in part", async ({ page }) => {
  await model(page, queens(10, "[search]\ngoal = 'all'"));
  await press(page, "Run");
  await expect(page.locator(".summary")).toHaveText("724 solutions");
  await expect(page.locator(".solutions figure")).toHaveCount(200);
  await expect(page.getByText("Only the first 200 results")).toBeVisible();
});

test("FlatZinc, and a file of several puzzles, give the command's answers", async ({ page }) => {
  await page.goto("#edit");
  for (const name of ["model.fzn", "grids.sdm"]) {
    await upload(page, { [name]: readFileSync(join(ROOT, "tests/files", name)) });
    await expect(page.getByLabel("Problem")).toHaveValue(name);
    await press(page, "Run");
    await expect(status(page)).toContainText("Finished");
    const shown = [
      ...(await page.locator(".solutions figure pre").allTextContents()),
      ...(await page.locator(".summary").allTextContents()),
    ];
    expect(shown.join("\n\n")).toBe(csp("solve", `tests/files/${name}`, "--threads", "1").trimEnd());
  }
});

test("no solution can be explained", async ({ page }) => {
  await model(page, queens(8, "queens = [[0, 0], [1, 2]]"));
  await press(page, "Run");
  await press(page, "Explain why");
  await expect(page.locator(".summary")).toContainText("queen at row 1, column 2");
});

test("Stop keeps the best solution and the bound", async ({ page }) => {
  await model(page, ENDLESS);
  await press(page, "Run");
  await expect(page.locator(".standings")).toContainText(/best 29, bound \d/);
  await press(page, "Stop");
  await expect(status(page)).toHaveText("Stopped.");
  await expect(page.locator(".results figure")).toContainText("x = [0, 1, 2");
  await expect.poll(() => page.workers().length).toBe(0);
});

test("Stop ends a run that never looks up", async ({ page }) => {
  await model(page, queens(24, "[search]\ngoal = 'count'"));
  await press(page, "Run");
  await expect.poll(() => page.workers().length).toBe(1);
  await press(page, "Stop");
  await expect(status(page)).toHaveText("Stopped.");
  await expect.poll(() => page.workers().length).toBe(0);
});

test("running out of memory gives a message, and the next run works", async ({ page }) => {
  await model(page, "[problem]\nkind = 'model'\n[variables]\nx = { shape = [9000000], domain = '0..999' }");
  await press(page, "Run");
  await expect(status(page)).toContainText("out of memory", { timeout: 200_000 });
  await page.getByLabel("Problem").selectOption("queens-count.toml");
  await press(page, "Run");
  await expect(page.locator(".summary")).toHaveText("14200 solutions");
});

test("a link carries the work to another browser, and replaces none", async ({ page, browser }) => {
  await model(page, queens(5, "# ♛ mine"));
  await press(page, "Share");
  const address = await page.getByRole("textbox", { name: "Link" }).inputValue();
  const other = await (await browser.newContext({ baseURL: address })).newPage();
  await model(other, queens(6));
  await other.goto(address);
  await expect(editor(other)).toContainText("# ♛ mine");
  await other.getByLabel("Problem").selectOption("mine.toml");
  await expect(editor(other)).toContainText("n = 6");
  await other.context().close();
});

test("a link runs only under its limit, on every screen and after a reload", async ({ page }) => {
  const project = { name: "a", files: [{ name: "a.toml", text: `${ENDLESS}time_limit = "1h"` }], isLimited: false };
  await page.goto(link("compare", { project }));
  await expect(page.locator(".search").first()).toContainText("Stopped at the limit of 10 seconds.");
  await page.goto("#edit");
  await page.reload();
  await press(page, "Run");
  await expect(status(page)).toHaveText("Stopped at the limit of 10 seconds.");
  await expect.poll(() => page.workers().length).toBe(0);
  await press(page, "Lift the limit");
  await expect(page.getByText("came from a link")).toBeHidden();
});

test("a bad link gets a message", async ({ page }) => {
  const cases = [
    [link("queens", { board: { n: 1e9, queens: [], blocked: [] } }), "damaged"],
    [link("edit", { project: { name: "a", files: [] } }), "damaged"],
    [link("edit", { project: { name: "a", files: [{ name: "a.toml", text: " ".repeat(20 << 20) }] } }), "at most 1 MB"],
    [link("queens", { board: { n: 4, queens: [], blocked: [] } }).slice(0, -9), "cut short"],
    ["#edit/2.abc", "newer"],
  ];
  for (const [address, words] of cases) {
    await page.goto(address);
    await expect(page.locator(".notices")).toContainText(words);
    await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
  }
});

test("links and stored work of format 1 still open", async ({ page }) => {
  await page.goto("#queens/1.eJyrVkrKTyxKUbKqVspTsjLRUSosTU3NK1ayijaM1VFKyslPzk5NUbKKNoitrQUAONIOIQ");
  await expect(page.locator(".count")).toHaveText("1 completion");
  await page.evaluate(() => {
    localStorage["csp/1/current"] = '"old"';
    localStorage["csp/1/project/old"] =
      '{"name":"old","files":[{"name":"old.toml","text":"# kept"}],"isLimited":false}';
  });
  await page.goto("#edit");
  await expect(editor(page)).toHaveText("# kept");
});

test("work that the browser can't keep still runs, with a warning", async ({ page }) => {
  await model(page, `${queens(4)}${"# padding\n".repeat(600_000)}`);
  await expect(page.locator(".notices")).toContainText("can't keep this work");
  await press(page, "Run");
  await expect(page.locator(".solutions")).toContainText("Q");
});

test("text from a model or a link stays text", async ({ page }) => {
  const name = "<img src=x class=injected>";
  const text = `[problem]\nkind = "model"\nconstraints = [{ name = "${name}", rule = "disjunctive(x, [1, 1])" }]
    [names]\nthing = ["${name}", "b"]\n[variables]\nx = { shape = ["thing"], domain = "0..1" }`;
  await page.goto(link("edit", { project: { name, files: [{ name: `${name}.toml`, text }] } }));
  await press(page, "Run");
  await expect(page.locator(".solutions")).toContainText(name);
  await expect(page.locator(".solutions img")).not.toHaveJSProperty("naturalWidth", 0);
  await expect(page.locator(".injected")).toHaveCount(0);
  await page.goto("#watch");
  await press(page, "Step");
  await expect(page.locator(".removed")).toContainText(`“${name}”, with x[${name}] = 0`);
  await expect(page.locator(".injected")).toHaveCount(0);
});
