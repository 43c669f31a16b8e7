/** Each path as Spark may print it, with its replacement: plain or as a URI, and whole or cut short with "...". */
export function privatePaths(paths: Record<string, string>): [string, string][] {
  return Object.entries(paths).flatMap(([replacement, path]) => spellings(path, replacement, "file:"));
}

function spellings(path: string, replacement: string, scheme: string): [string, string][] {
  // Java's URIs escape what is illegal in ASCII, and in some forms the rest too.
  const all = new Set([path, path.replace(/[ -~]+/g, encodeURI), encodeURI(path)]);
  return [...all].flatMap((spelling): [string, string][] => [
    [spelling, replacement],
    ...Array.from({ length: spelling.length - 2 }, (_, cut): [string, string] => [
      `${scheme}${spelling.slice(0, -1 - cut)}...`,
      `${scheme}${replacement}...`,
    ]),
  ]);
}

/** The same for a folder on any of Hadoop's file systems, whose host or bucket is private too. */
export function privateLocation(location: string | null | undefined, replacement: string): [string, string][] {
  if (!location) return [];
  const host = /^\w+:\/\/(?:[^/@]*@)?([^/:]+)/.exec(location)?.[1];
  if (host) return [...spellings(location, replacement, ""), [host, "<host>"]];
  return privatePaths({ [replacement]: location.replace(/^file:(\/\/)?/, "") });
}
