import { homedir, hostname, tmpdir } from "node:os";

/** Takes what is private out of an engine's words before they are stored or shown. */
export type Scrub = (text: string) => string;

export function machineText(cacheFolder: string): Map<string, string> {
  return new Map([
    [tmpdir(), "<tmp>"],
    [homedir(), "<home>"],
    [process.cwd(), "<folder>"],
    [cacheFolder, "<cache>"],
    [hostname(), "<host>"],
  ]);
}

const escapePattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** The maps are read at each call, as a cluster learns its hosts while it runs. */
export function scrubber(...sources: ReadonlyMap<string, string>[]): Scrub {
  return (text) => {
    const replacements = new Map<string, string>();
    for (const [secret, stand] of sources.flatMap((source) => [...source])) {
      if (secret.length < 2) continue;
      for (const spelling of [secret, encodeURI(secret), JSON.stringify(secret).slice(1, -1)])
        replacements.set(spelling, stand);
    }
    if (replacements.size === 0) return text;
    // Longest first, and never inside a word: a host named "ss" must leave ss_item_sk alone.
    const patterns = [...replacements.keys()]
      .sort((a, b) => b.length - a.length)
      .map(
        (secret) =>
          `${/^\w/.test(secret) ? "(?<!\\w)" : ""}${escapePattern(secret)}${/\w$/.test(secret) ? "(?!\\w)" : ""}`,
      );
    return text.replace(new RegExp(patterns.join("|"), "g"), (found) => replacements.get(found) ?? "");
  };
}
