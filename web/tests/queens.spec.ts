import type { Page } from "@playwright/test";
import { boards, expect, link, press, test } from "./site";

const square = (page: Page, row: number, column: number) =>
  page.getByRole("gridcell", { name: new RegExp(`^row ${row}, column ${column}(,|$)`) });

const marked = (page: Page, words: string) =>
  page
    .getByRole("gridcell")
    .evaluateAll((cells, words) => cells.flatMap((cell, at) => (cell.ariaLabel.includes(words) ? [at] : [])), words);

const squares = (board: number[]) => board.map((column, row) => row * board.length + column);

test("counts, open squares and solutions are those of brute force", async ({ page }) => {
  await page.goto("");
  await expect(page.locator(".count")).toHaveText("92 solutions");
  await square(page, 0, 3).click();
  await square(page, 1, 1).click({ button: "right" });
  const left = boards(8).filter((board) => board[0] === 3 && board[1] !== 1);
  const open = [...new Set(left.flatMap(squares))].filter((at) => at !== 3).sort((a, b) => a - b);
  await expect(page.locator(".count")).toHaveText(`${left.length} completions`);
  await expect.poll(() => marked(page, "leads to")).toEqual(open);
  expect(await marked(page, "attacked")).toHaveLength(21);
  for (const board of left) {
    await press(page, "Next solution");
    expect(await marked(page, "queen")).toEqual(squares(board));
  }
  await expect(page.getByRole("button", { name: "Next solution" })).toBeDisabled();
  await page.reload();
  await expect(page.locator(".count")).toHaveText(`${left.length} completions`);
});

test("steps through more solutions than it first fetched", async ({ page }) => {
  await page.goto("");
  for (let step = 0; step < 92; step++) await press(page, "Next solution");
  expect(await marked(page, "queen")).toEqual(squares(boards(8)[91]));
});

test("blames only the queens that can't be completed together", async ({ page }) => {
  await page.goto(link("queens", { board: { n: 8, queens: [0, 10], blocked: [12] } }));
  await expect(page.locator(".count")).toHaveText("No completion");
  await expect.poll(() => marked(page, "to blame")).toEqual([0, 10]);
  await square(page, 7, 7).click();
  await expect.poll(() => marked(page, "to blame")).toEqual([0, 63]);
  await page.getByLabel("Board", { exact: true }).and(page.getByRole("combobox")).selectOption("3");
  await expect(page.locator(".detail")).toHaveText("Even the empty board of this size has none.");
});

test("every size up to 16 has its published count, and a long count can be stopped", async ({ page }) => {
  const counts = [1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596, 2279184, 14772512];
  await page.goto("");
  const size = page.getByRole("combobox", { name: "Board" });
  for (const [at, count] of counts.entries()) {
    await size.selectOption(String(at + 1));
    await expect(page.locator(".count")).toContainText(`${count ? count.toLocaleString("en") : "No"} solution`);
  }
  await size.selectOption("20");
  await press(page, "Stop");
  await expect(page.locator(".count")).toHaveText("Stopped.");
});

test("a board is played and watched by keyboard alone", async ({ page }) => {
  await page.goto("");
  await expect(page.locator(".count")).toHaveText("92 solutions");
  for (let tab = 0; tab < 7; tab++) await page.keyboard.press("Tab");
  for (const key of ["Enter", "ArrowDown", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowRight", "x"])
    await page.keyboard.press(key);
  await expect(page.locator(".count")).toHaveText("3 completions");
  for (let tab = 0; tab < 8; tab++) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(page.locator(".removed")).toContainText("“queen at row 0, column 0”");
  while (!(await page.locator(".tree:focus").count())) await page.keyboard.press("Tab");
  await page.keyboard.press("End");
  await expect(page.locator(".verdict")).toHaveText("✓ A solution.");
  for (const key of ["Home", "ArrowRight", "ArrowRight", "ArrowLeft"]) await page.keyboard.press(key);
  await expect(page.locator(".counter")).toContainText("Step 1 of");
});
