// Lets this process import a checkout's TypeScript, whatever tsconfig.json the working folder has.
import { mkdir } from "node:fs/promises";
import { fileURLToPath } from "node:url";

const compiled = fileURLToPath(new URL("../node_modules/.cache", import.meta.url));
// Without the folder, tsx compiles in memory.
await mkdir(compiled, { recursive: true }).catch(() => {});

// tsx keeps compiled files in the temporary folder, which it looks up as it loads. It has no setting for that.
const variable = process.platform === "win32" ? "TEMP" : "TMPDIR";
const temporary = process.env[variable];
process.env[variable] = compiled;
(await import("tsx/esm/api")).register({ tsconfig: false });
if (temporary === undefined) delete process.env[variable];
else process.env[variable] = temporary;
