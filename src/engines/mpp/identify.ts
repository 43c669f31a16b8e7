import { Unavailable } from "../../common/errors.ts";
import type { Flavor } from "./flavor.ts";
import { isAtLeast, versionIn } from "./version.ts";

/** The server's version, once it is known to be this engine and new enough. */
export function identify(flavor: Flavor, variables: ReadonlyMap<string, string>): string {
  const comment = variables.get("version_comment") ?? "";
  if (!flavor.recognises(variables)) {
    throw new Unavailable(
      `The server is not ${flavor.title}: it calls itself "${comment}".`,
      "Name its engine, and give an FE's query port, usually 9030.",
    );
  }
  const version = versionIn(comment);
  if (!isAtLeast(version, flavor.oldestVersion)) {
    throw new Unavailable(`${flavor.title} ${version} is too old.`, `Use ${flavor.oldestVersion} or later.`);
  }
  return version;
}
