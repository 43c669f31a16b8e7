/** Each path as Spark may print it, with its replacement: plain or as a URI, and whole or cut short with "...". */
export function privatePaths(paths: Record<string, string>): [string, string][] {
  return Object.entries(paths).flatMap(([replacement, path]) => {
    // Java's URIs escape what is illegal in ASCII, and in some forms the rest too.
    const spellings = new Set([path, path.replace(/[ -~]+/g, encodeURI), encodeURI(path)]);
    return [...spellings].flatMap((spelling): [string, string][] => [
      [spelling, replacement],
      ...Array.from({ length: spelling.length - 2 }, (_, cut): [string, string] => [
        `file:${spelling.slice(0, -1 - cut)}...`,
        `file:${replacement}...`,
      ]),
    ]);
  });
}
