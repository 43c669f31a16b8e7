/** Major and minor. Undefined for a development build, which has no number or calls itself 0.0.0. */
function releaseLine(version: string): [number, number] | undefined {
  const [, major, minor] = /^(\d+)\.(\d+)/.exec(version) ?? [];
  return Number(major) > 0 ? [Number(major), Number(minor)] : undefined;
}

/** An unknown version and a development build count as the newest. */
export function isAtLeast(version: string | undefined, wanted: string): boolean {
  const [have, want] = [releaseLine(version ?? ""), releaseLine(wanted)];
  return !have || !want || (have[0] - want[0] || have[1] - want[1]) >= 0;
}

/** From `version_comment`, as `version()` gives a made-up MySQL version. */
export const versionIn = (comment: string): string => /\d+\.\d+\.\d+\S*/.exec(comment)?.[0] ?? comment;
