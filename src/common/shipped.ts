import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** A file or folder that comes with the package, wherever that is installed. */
export const shippedPath = (path: string): string => join(fileURLToPath(new URL("../..", import.meta.url)), path);
