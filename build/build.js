// Compiles what a package ships into dist/. npm runs this on `npm ci`, `npm pack` and an install from git.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist", { recursive: true, force: true });

await build({
  entryPoints: {
    main: "src/cli/main.ts",
    index: "build/library.js",
    "remove-main": "src/cluster/containers/remove-main.ts",
  },
  // Two folders deep, like src/common/, which finds the package's other files from its own place.
  outdir: "dist/js",
  bundle: true,
  // Keeps every import() lazy, so that a small command loads little.
  splitting: true,
  packages: "external",
  format: "esm",
  platform: "node",
  target: "node20.19",
});

execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--project", "build/tsconfig.json"], {
  stdio: "inherit",
});
