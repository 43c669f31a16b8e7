#!/usr/bin/env node
// Written for any Node that has modules, so that an old one gets the message and not a syntax error.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";

const oldest = createRequire(import.meta.url)("../package.json").engines.node.replace(">=", "");
const has = (path) => existsSync(new URL(path, import.meta.url));

function refuse(message) {
  console.error(message);
  process.exitCode = 2;
}

// Node's own code for a program that stops while it still awaits something. The command replaces it.
process.exitCode = 13;

// The command runs in this process, not in a child, so that signals reach the code that owns the engines.
if (process.versions.node.localeCompare(oldest, "en", { numeric: true }) < 0) {
  refuse(
    `layoutbench needs Node ${oldest} or later, and this is ${process.versions.node}. Install a newer one from https://nodejs.org.`,
  );
} else if (has("../src/cli/main.ts")) {
  // A checkout runs its source, so it never runs a stale build. A package has no source.
  import("./typescript.js").then(() => import("../src/cli/main.ts"));
} else if (has("../dist/js/main.js")) {
  import("../dist/js/main.js");
} else {
  refuse("layoutbench was installed without being compiled. Install it again without --ignore-scripts.");
}
