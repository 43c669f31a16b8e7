/** `4.0` stands for any 4.0.x. */
export function versionMatches(version: string, wanted: string): boolean {
  return `${version}.`.startsWith(`${wanted}.`);
}
