// What every test shares: the built site under a sub-path of a plain file server, and the command.

import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { deflateSync } from "node:zlib";
import { test as base, expect, type Locator, type Page } from "@playwright/test";

export { expect };
export const ROOT = join(import.meta.dirname, "../..");
export const DIST = join(ROOT, "web/dist");
const FOLDER = "/some/deep/folder/";
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

export const test = base.extend<{ isQuiet: undefined }, { site: string }>({
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads from this pattern what a fixture needs.
    async ({}, use) => {
      const server = createServer(({ url }, response) => {
        const name = url.startsWith(FOLDER) ? url.slice(FOLDER.length) || "index.html" : "missing";
        readFile(join(DIST, name)).then(
          (bytes) =>
            response.writeHead(200, { "content-type": TYPES[extname(name)] ?? "application/octet-stream" }).end(bytes),
          () => response.writeHead(404).end(),
        );
      });
      await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
      await use(`http://127.0.0.1:${(server.address() as AddressInfo).port}${FOLDER}`);
      server.close();
    },
    { scope: "worker" },
  ],
  baseURL: ({ site }, use) => use(site),
  // No test may cause an error in the page, or a request for anything but the site's own files.
  isQuiet: [
    async ({ context, site }, use) => {
      const noise: string[] = [];
      context.on("weberror", (error) => noise.push(String(error.error().stack)));
      context.on("console", (message) => message.type() === "error" && noise.push(message.text()));
      await context.route(
        ({ href }) => !href.startsWith(site) && !href.startsWith("file:"),
        (route) => {
          noise.push(route.request().url());
          return route.abort();
        },
      );
      await use(undefined);
      expect(noise).toEqual([]);
    },
    { auto: true },
  ],
});

export function csp(...words: string[]): string {
  return execFileSync(process.env.CSP ?? join(ROOT, "target/debug/csp"), words, { cwd: ROOT, encoding: "utf8" });
}

/** The problem files that the command can solve by itself. */
export function examples(): string[] {
  const paths = readdirSync(join(ROOT, "examples"), { recursive: true, encoding: "utf8" });
  return paths.filter((path) => /^(?!experiments|own).*\.(toml|xml)$/.test(path)).map((path) => `examples/${path}`);
}

export const press = (within: Page | Locator, name: string) =>
  within.getByRole("button", { name, exact: true }).click();

export const link = (screen: string, content: object) =>
  `#${screen}/1.${deflateSync(JSON.stringify(content)).toString("base64url")}`;

export async function upload(page: Page, files: Record<string, string | Buffer>) {
  const chosen = Object.entries(files).map(([name, text]) => ({
    name,
    mimeType: "text/plain",
    buffer: Buffer.from(text),
  }));
  await page.locator("input[type=file]").setInputFiles(chosen);
}

/** Opens `text` from the disk as the current problem. */
export async function model(page: Page, text: string) {
  await page.goto("#edit");
  await upload(page, { "mine.toml": text });
  await expect(page.getByRole("textbox", { name: "Text of mine.toml" })).toBeVisible();
}

export async function watch(page: Page, problem: string, settings: Record<string, string> = {}) {
  await page.goto("#watch");
  await page.getByLabel("Problem").selectOption(problem);
  for (const [label, value] of Object.entries(settings))
    await page.getByLabel(label, { exact: true }).selectOption(value);
  await expect(page.locator(".viewer")).toBeVisible();
}

export const queens = (n: number, rest = "") => `[problem]\nkind = "nqueens"\nn = ${n}\n${rest}`;

/** Each way to place `n` queens, by brute force. */
export function boards(n: number, start: number[] = []): number[][] {
  if (start.length === n) return [start];
  const safe = [...Array(n).keys()].filter((column) => isSafe(start, column));
  return safe.flatMap((column) => boards(n, [...start, column]));
}

export const isSafe = (placed: number[], column: number) =>
  placed.every((other, row) => other !== column && Math.abs(other - column) !== placed.length - row);
