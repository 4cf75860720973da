import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { DIST, expect, link, press, test, watch } from "./site";

test("the site is at most 2 MB compressed", () => {
  const files = readdirSync(DIST, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const bytes = files.reduce((sum, file) => sum + gzipSync(readFileSync(join(file.parentPath, file.name))).length, 0);
  console.log(`The site is ${bytes} bytes with gzip.`);
  expect(bytes).toBeLessThanOrEqual(2_000_000);
});

/** Each brings a screen to a state with something on it. */
const SCENES: Record<string, (page: Page) => Promise<void>> = {
  async queens(page) {
    await page.goto(link("queens", { board: { n: 8, queens: [3, 22], blocked: [45] } }));
    await expect(page.locator(".detail")).not.toBeEmpty();
  },
  async learn(page) {
    await page.goto("#learn");
    for (let end = 0; end < 7; end++) await press(page, "Next dead end");
  },
  async learning(page) {
    await watch(page, "queens-8.toml", { Learning: "true", Propagation: "value" });
    for (let end = 0; end < 3; end++) await press(page, "Next dead end");
    await press(page, "Step");
  },
  async sudoku(page) {
    await watch(page, "sudoku.toml", { Learning: "", Propagation: "forward-checking" });
    for (let step = 0; step < 3; step++) await press(page, "Step");
  },
  async shop(page) {
    await watch(page, "job-shop.toml", { Learning: "true", Propagation: "" });
    await press(page, "Next dead end");
    await press(page, "Step");
  },
  async edit(page) {
    await page.goto("#edit");
    await press(page, "Run");
    await expect(page.locator(".summary")).toBeVisible();
  },
  async compare(page) {
    await page.goto("#compare");
    await page.getByLabel("Problem").selectOption("queens-8.toml");
    await expect(page.locator(".conclusion")).not.toBeEmpty();
    for (let step = 0; step < 16; step++) await press(page, "Step both");
  },
};

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 360],
] as const) {
  test(`each screen fits ${width} pixels and passes an audit in ${colorScheme} mode`, async ({ page }) => {
    await page.setViewportSize({ width, height: 900 });
    await page.emulateMedia({ colorScheme });
    for (const [name, scene] of Object.entries(SCENES)) {
      await scene(page);
      await page.screenshot({ path: test.info().outputPath(`${name}.png`), fullPage: true });
      expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), name).toBeLessThanOrEqual(width);
      const { violations } = await new AxeBuilder({ page }).withTags(["wcag2a", "wcag2aa", "wcag21aa"]).analyze();
      expect
        .soft(
          violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
          name,
        )
        .toEqual([]);
    }
  });
}
