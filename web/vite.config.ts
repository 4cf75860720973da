import { defineConfig } from "vite";

// `--mode viewer` builds the script and the style of the page that `--trace` writes. They are committed, so that csp builds
// with Rust alone. `npm run viewer` copies them only if they differ, since cargo rebuilds whatever is touched.
export default defineConfig(({ mode }) => ({
  base: "./",
  build:
    mode === "viewer"
      ? {
          outDir: "node_modules/.viewer",
          lib: {
            entry: "src/viewer/page.ts",
            name: "viewer",
            formats: ["iife"],
            fileName: () => "viewer.min.js",
            cssFileName: "viewer.min",
          },
        }
      : { license: { fileName: "licenses.md" } },
}));
