// Opens a report in Chromium, on a phone and a desk, in the light and in the dark.
// Usage: node report.cjs CSP CHROMIUM FOLDER. The folder gets the experiment, and a picture of each view.
/* global document, getComputedStyle, innerWidth, innerHeight, location */
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const LONG = "a setting whose long name differs from that of its rival only at the very end: ";
const HOSTILE = "<img src=x>";
const [csp, executablePath, folder] = process.argv.slice(2);

function runExperiment() {
  const write = (name, text) => fs.writeFileSync(path.join(folder, name), text);
  write(`${HOSTILE}.toml`, "[problem]\nkind = 'nqueens'\nn = 8\nminimize = 'sum([i * queens[i] for i in 0..n-1])'");
  write(
    "e.toml",
    `[experiment]
     problems = ['<*']
     seeds = [1, 2]
     node_limit = 3000
     [vary]
     'problem.n' = [4, 5, 6, 7, 8, 9, 10, 14]
     [settings.'${LONG}one']
     variable_order = 'dom'
     [settings.'${LONG}two']
     variable_order = { minimize = 'size' }
     [settings.'${HOSTILE}']
     variable_order = 'random'`,
  );
  execFileSync(csp, ["experiment", "e.toml", "--out", "out"], { cwd: folder });
}

// Runs in the page.
function measure() {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const box = (element) => element.getBoundingClientRect();
  const luminance = (color) => {
    const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = color.match(/[\d.]+/g).map((value) => linear(value / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const paper = luminance(getComputedStyle(document.body).backgroundColor);
  const contrast = (property) => (element) => {
    const own = luminance(getComputedStyle(element)[property]);
    return (Math.max(own, paper) + 0.05) / (Math.min(own, paper) + 0.05);
  };
  const texts = all(".plot text");
  const isCut = (text) => box(text).left < box(text.ownerSVGElement).left - 1 || box(text).right > box(text.ownerSVGElement).right + 1;
  const cactus = all(".plot").find((plot) => plot.ariaLabel.endsWith("so many nodes"));
  return {
    paper,
    isTooWide: document.documentElement.scrollWidth > innerWidth,
    isVerdictInView: box(document.querySelector(".verdict h2")).bottom < innerHeight,
    verdict: document.querySelector(".verdict h2").textContent,
    smallestText: Math.min(...texts.map((text) => parseFloat(getComputedStyle(text).fontSize) * text.ownerSVGElement.getScreenCTM().a)),
    cutTexts: texts.filter(isCut).map((text) => text.textContent),
    narrowestName: Math.min(...all("td.words").map((cell) => box(cell).width)),
    textContrast: Math.min(...texts.map(contrast("fill")), ...all("p, td, h1, h2, li a").map(contrast("color"))),
    lineContrast: Math.min(...all(".plot .series, .plot .mark").map(contrast("stroke"))),
    papers: [...new Set(all(".plot .paper").map((sheet) => luminance(getComputedStyle(sheet).fill)))],
    legend: all(".legend", cactus).map((entry) => entry.textContent.replace(/\s+/g, " ").trim()),
    lines: all(".series", cactus).map((line) => [line.getAttribute("stroke-dasharray"), line.getAttribute("stroke-width")].join()),
    axes: all("text", cactus).map((text) => text.textContent.trim()),
    lostLinks: all("a[href]").filter((link) => !document.querySelector(link.getAttribute("href"))).length,
    images: all("img").length,
    words: document.body.innerText,
  };
}

async function checkView(browser, width, colorScheme) {
  const page = await browser.newPage({ viewport: { width, height: 760 }, colorScheme, offline: true });
  const [noise, address] = [[], pathToFileURL(path.join(folder, "out/report.html")).href];
  page.on("console", (message) => noise.push(message.text()));
  page.on("request", (request) => request.url() === address || noise.push(request.url()));
  await page.goto(address);
  await page.screenshot({ path: path.join(folder, `${width}-${colorScheme}.png`), fullPage: true });
  const seen = await page.evaluate(measure);
  assert.equal(seen.paper < 0.1, colorScheme === "dark");
  assert.deepEqual(seen.papers, [seen.paper]);
  assert.ok(!seen.isTooWide && seen.isVerdictInView);
  assert.match(seen.verdict, /ranks first|wins/);
  assert.ok(seen.smallestText >= 11.5, `plot text of ${seen.smallestText} px`);
  assert.deepEqual(seen.cutTexts, []);
  assert.ok(seen.narrowestName >= 120, `names in ${seen.narrowestName} px`);
  assert.ok(seen.textContrast >= 4.5 && seen.lineContrast >= 3, `contrasts of ${seen.textContrast} and ${seen.lineContrast}`);
  assert.deepEqual(seen.legend.toSorted(), [HOSTILE, `${LONG}one`, `${LONG}two`, "virtual best"]);
  // Two of the settings search the same tree, so their lines coincide.
  assert.equal(new Set(seen.lines).size, 4);
  assert.ok(seen.axes.includes("nodes (log scale)"));
  assert.deepEqual([seen.lostLinks, seen.images], [0, 0]);
  assert.ok(seen.words.includes("3000 nodes"));

  const dot = page.locator('.plot[aria-label="Rank 1 and rank 2, in nodes"] a').last();
  const name = await dot.locator("title").textContent();
  await dot.click();
  const row = await page.evaluate(() => document.querySelector(`${location.hash}:target td`).textContent);
  assert.ok(name.startsWith(`${row}, seed`), `${name} leads to ${row}`);
  assert.deepEqual(noise, []);
  await page.close();
}

async function main() {
  runExperiment();
  const browser = await chromium.launch({ executablePath, args: ["--disable-background-networking"] });
  try {
    for (const width of [390, 1280]) {
      for (const colorScheme of ["light", "dark"]) await checkView(browser, width, colorScheme);
    }
  } finally {
    await browser.close();
  }
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
