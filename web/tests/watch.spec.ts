import { pathToFileURL } from "node:url";
import { csp, expect, isSafe, model, press, queens, test, watch } from "./site";

test("the lesson's first tree is the one that the student's program walks", async ({ page }) => {
  const calls: [string, boolean][] = [];
  const solve = (placed: number[]): boolean =>
    placed.length === 4 ||
    [0, 1, 2, 3].some((column) => {
      calls.push([`queens[${placed.length}] = ${column}`, isSafe(placed, column)]);
      return isSafe(placed, column) && solve([...placed, column]);
    });
  solve([]);
  await page.goto("#learn");
  await expect(page.locator(".counter")).toHaveText(`Step 0 of ${calls.length}`);
  for (const [atom, safe] of calls) {
    await press(page, "Step");
    await expect(page.locator(".heading code")).toHaveText(atom);
    await expect(page.locator(".verdict")).toHaveText(
      safe ? /No conflict|A solution/ : /broken by the queen at .* and the queen at/,
    );
  }
});

test("each step of the lesson runs, and the first three each save branches", async ({ page }) => {
  const branches = async (selector: string) =>
    Number((await page.locator(selector).innerText()).match(/([\d,]+) branches/)[1].replace(",", ""));
  await page.goto("#learn");
  for (const title of ["Forward checking", "Propagation", "Ordering", "Learning"]) {
    await press(page, `Next: ${title}`);
    await expect(page.locator(".status")).toContainText("The search took");
    await expect(page.locator(".earlier")).toContainText("branches");
    if (title !== "Learning") expect(await branches(".status")).toBeLessThan(await branches(".earlier"));
  }
  await press(page, "Next dead end");
  await press(page, "Step");
  await expect(page.locator(".lesson dt")).toHaveText(["Conflict", "Learned clause", "Jump"]);
  await expect(page.locator(".lesson dd").nth(1)).toHaveText(/^queens\[\d\] [=≠≤≥] \d( or queens\[\d\] [=≠≤≥] \d)*$/);
  await page.reload();
  await expect(page.getByRole("heading", { name: "Learning" })).toBeVisible();
});

test("a chosen queen looks unlike a forced one, and going back restores the board", async ({ page }) => {
  await model(page, queens(4));
  await watch(page, "mine.toml", { Propagation: "value", Branching: "d-way" });
  await press(page, "Step");
  const board = await page.locator(".board").innerHTML();
  await expect(page.locator(".removed")).toContainText(
    "share a column”, with the queen at row 0, column 0: queens[1] loses 0",
  );
  await press(page, "Next solution");
  await expect(page.locator(".board .solid")).toHaveCount(1);
  await expect(page.locator(".board .hollow")).toHaveCount(3);
  await page.getByLabel("Why values are gone from").selectOption("queens[1]");
  await expect(page.locator(".history li")).toHaveCount(3);
  for (let step = 0; step < 3; step++) await press(page, "Back");
  expect(await page.locator(".board").innerHTML()).toBe(board);
  await page.getByLabel("Speed").selectOption("100");
  await press(page, "Play");
  await expect(page.locator(".verdict")).toHaveText("✓ A solution.");
});

test("a Sudoku is a grid with boxes, and an objective is shown", async ({ page }) => {
  await watch(page, "sudoku.toml");
  await expect(page.locator(".boxed tr")).toHaveCount(10);
  await expect(page.locator(".boxed .box-left")).toHaveCount(27);
  await expect(page.locator(".boxed .given")).toHaveCount(26);
  await page.locator(".boxed .cell").nth(1).click();
  await expect(page.locator(".history")).toContainText("holds each number once”, with grid[0][0] = 4");
  await watch(page, "knapsack.toml");
  await expect(page.locator(".objective")).toHaveText(/to maximise: from \d+ to \d+ here\. No solution so far/);
  await page.locator(".tree").press("End");
  await expect(page.locator(".objective")).toContainText("The best so far is 45.");
});

test("every example can be watched in the file's own names", async ({ page }) => {
  await watch(page, "zebra.toml", { Propagation: "bounds", Branching: "binary", Learning: "true" });
  for (const name of await page.getByLabel("Problem").locator("option").allInnerTexts()) {
    await page.getByLabel("Problem").selectOption(name);
    await expect(page.locator(".viewer")).toBeVisible();
    const told = await page.evaluate(() => {
      const step = [...document.querySelectorAll("button")].find((button) => button.textContent === "Step");
      return Array.from({ length: 60 }, () => {
        const words = [".told", ".removed"].map((selector) => document.querySelector(selector).textContent);
        step.click();
        return words;
      });
    });
    expect(told.join("\n"), name).not.toMatch(/helper|unnamed|several rules|undefined|AllDifferent|Times\(/);
  }
});

test("a node a thousand deep is on the screen", async ({ page }) => {
  await model(page, "[problem]\nkind = 'model'\n[variables]\nx = { shape = [1000], domain = '0..1' }");
  await watch(page, "mine.toml");
  await expect(page.locator(".status")).toContainText("The search took");
  await press(page, "Next solution");
  await expect(page.locator(".heading")).toHaveText("Try x[999] = 0");
  await page.locator(".tree").scrollIntoViewIfNeeded();
  await expect(page.locator(".node.current")).toBeInViewport({ ratio: 1 });
});

test("a search of a million nodes is kept whole, and drawn in part", async ({ page }) => {
  await model(page, queens(13, "[search]\ngoal = 'count'\nvariable_order = 'dom'"));
  await watch(page, "mine.toml");
  await expect(page.locator(".status")).toHaveText("The search waits for you.");
  await press(page, "Search to the end");
  await expect(page.locator(".status")).toContainText("73712 solutions.", { timeout: 280_000 });
  const { nodes } = JSON.parse(
    csp("queens", "13", "--count", "--format", "json", "--set", "search.variable_order=dom"),
  ).stats;
  expect(nodes).toBeGreaterThan(1_000_000);
  await page.getByRole("slider").fill("1000000");
  await press(page, "Next solution");
  await expect(page.locator(".counter")).toHaveText(new RegExp(`^Step 1,000,\\d+ of ${nodes.toLocaleString("en")}$`));
  await expect(page.locator(".board .piece")).toHaveCount(13);
  await expect(page.locator(".node.current")).toBeInViewport({ ratio: 1 });
  expect(await page.locator(".node").count()).toBeLessThan(500);
});

test("a search without end can be stopped, and what was seen stays", async ({ page }) => {
  await model(page, queens(30, "[search]\ngoal = 'count'"));
  await watch(page, "mine.toml");
  await press(page, "Search to the end");
  await press(page, "Stop");
  await expect(page.locator(".status")).toHaveText("Stopped.");
  await expect.poll(() => page.workers().length).toBe(0);
  await press(page, "Next dead end");
  await expect(page.locator(".verdict")).toContainText("has no square left");
});

test("two settings take the branches that the command counts", async ({ page }) => {
  const nodes = (...keys: string[]) => {
    const flags = ["branching=d-way", "variable_order=input", ...keys].flatMap((key) => ["--set", `search.${key}`]);
    return JSON.parse(csp("solve", "examples/queens-8.toml", "--format", "json", ...flags)).stats.nodes;
  };
  const checking = "propagation=forward-checking";
  await page.goto("#compare");
  await expect(page.locator(".conclusion")).toContainText(
    `B took fewer branches: ${nodes(checking)} against ${nodes("propagation=none")}`,
  );
  await press(page, "Step both");
  await expect(page.locator(".heading")).toHaveText(["Try queens[0] = 0", "Try queens[0] = 0"]);
  await press(page, "First-fail against your formula");
  const right = page.getByRole("region", { name: "Setting B" });
  await right.getByRole("textbox").fill("size - index");
  await page.keyboard.press("Enter");
  await expect(right.locator(".status")).toContainText(
    `took ${nodes(checking, "variable_order={ minimize = 'size - index' }")} branches`,
  );
  await right.getByRole("textbox").fill("sise");
  await page.keyboard.press("Enter");
  await expect(right.getByRole("alert")).toContainText("size");
});

test("the page of --trace is the same viewer, in one file", async ({ page }) => {
  const file = test.info().outputPath("tree.html");
  csp("queens", "10", "--count", "--trace", file);
  await page.goto(pathToFileURL(file).href);
  await expect(page.locator("#summary")).toHaveText("724 solutions.");
  await expect(page.locator(".note")).toContainText("the first 10,000 nodes");
  await page.keyboard.press("ArrowRight");
  await expect(page.locator(".heading")).toHaveText("Try queens[0] = 0");
  await press(page, "Next solution");
  await expect(page.locator(".board .piece")).toHaveCount(10);
});
