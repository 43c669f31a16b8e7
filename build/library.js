// The compiled library's entry point. In a checkout the source is beside it, and may have changed since the build.
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { shippedPath } from "../src/common/shipped.ts";

export * from "../src/api/index.ts";

function changedSince(time, folder) {
  return readdirSync(folder, { recursive: true }).some((name) => statSync(join(folder, name)).mtimeMs > time);
}

if (existsSync(shippedPath("src"))) {
  const built = statSync(new URL(import.meta.url)).mtimeMs;
  if (["src", "datagen"].some((folder) => changedSince(built, shippedPath(folder)))) {
    throw new Error(`layoutbench's source is newer than its build. Run \`npm run build\` in ${shippedPath("")}.`);
  }
}
