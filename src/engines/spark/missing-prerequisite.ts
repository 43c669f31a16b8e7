import { InputError } from "../../common/errors.ts";

export const DEFAULT_VERSION = "4.1.2";

/** Why Spark cannot run as asked. */
export class MissingPrerequisite extends InputError {
  readonly reason: string;
  readonly fix: string;

  constructor(reason: string, fix: string) {
    super(`Spark cannot run: ${reason}. ${fix}`);
    this.reason = reason;
    this.fix = fix;
  }
}

export function requireVersionSyntax(version: string | undefined): void {
  if (version !== undefined && !/^\d+\.\d+(\.\d+)?$/.test(version)) {
    throw new MissingPrerequisite(`"${version}" is not a Spark version`, "Write it as spark@4.0.1 or spark@4.0.");
  }
}

export function requireRecent(version: string, fix: string): void {
  if (Number.parseInt(version, 10) < 4) throw new MissingPrerequisite(`Spark ${version} is too old`, fix);
}
