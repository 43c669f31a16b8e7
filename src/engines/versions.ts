export const compareVersions = new Intl.Collator("en", { numeric: true }).compare;

/** `4.0` stands for any 4.0.x. */
export function versionMatches(version: string, wanted: string): boolean {
  return `${version}.`.startsWith(`${wanted}.`);
}
