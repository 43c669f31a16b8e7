import { Unavailable } from "../../common/errors.ts";

export const DEFAULT_VERSION = "4.1.2";

export function requireVersionSyntax(version: string | undefined): void {
  if (version !== undefined && !/^\d+\.\d+(\.\d+)?$/.test(version)) {
    throw new Unavailable(`"${version}" is not a Spark version`, "Write it as spark@4.0.1 or spark@4.0.");
  }
}

export function requireRecent(version: string, fix: string): void {
  if (Number.parseInt(version, 10) < 4) throw new Unavailable(`Spark ${version} is too old`, fix);
}
