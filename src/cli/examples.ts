import { existsSync } from "node:fs";
import { shippedPath } from "../common/shipped.ts";

/** The help and the docs name files under `examples/`. Where the user has no such file, it is the shipped one. */
export function orShippedExample(path: string): string {
  const shipped = shippedPath(path);
  return /^(\.\/)?examples\//.test(path) && !existsSync(path) && existsSync(shipped) ? shipped : path;
}
