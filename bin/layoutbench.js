#!/usr/bin/env node
import { register } from "tsx/esm/api";

// In this process, not a child, so that signals reach the code that owns the engines.
register({ tsconfig: false });
await import("../src/cli/main.ts");
