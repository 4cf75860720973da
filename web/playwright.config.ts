import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

// It needs web/dist, the command (CSP, or else a debug build), and Chromium (CHROMIUM, or else on the path).
export default defineConfig({
  testDir: "tests",
  projects: [{ name: "tests" }, { name: "bench", testMatch: "*.bench.ts" }],
  reporter: "list",
  workers: 1,
  timeout: 300_000,
  expect: { timeout: 60_000 },
  use: {
    viewport: { width: 1280, height: 900 },
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim(),
    },
  },
});
