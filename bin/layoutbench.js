#!/usr/bin/env node
// Written for any Node that has modules, so that an old one gets the message and not a syntax error.
import { createRequire } from "node:module";

const oldest = createRequire(import.meta.url)("../package.json").engines.node.replace(">=", "");

if (process.versions.node.localeCompare(oldest, "en", { numeric: true }) < 0) {
  console.error(
    `layoutbench needs Node ${oldest} or later, and this is ${process.versions.node}. Install a newer one from https://nodejs.org.`,
  );
  process.exitCode = 2;
} else {
  // Node's own code for a program that stops while it still awaits something. The command replaces it.
  process.exitCode = 13;
  // In this process, not a child, so that signals reach the code that owns the engines.
  import("./typescript.js").then(() => import("../src/cli/main.ts"));
}
