import { basicToken } from "./http.ts";
import type { Survey } from "./survey.ts";

/** These give nothing away, and plans, profiles and messages use them as ordinary words. */
const GENERIC = /^(root|admin|default|user|password|test|system|internal|normal|localhost|starrocks|doris|fe|be|cn)$/i;

/** From the range reserved for documentation. Nodes stay apart, as profiles are checked for a report from each. */
const placeholder = (index: number) => `192.0.${2 + Math.floor(index / 254)}.${1 + (index % 254)}`;

export function privateTextOf({ login, backEnds, frontEndHosts }: Survey): Map<string, string> {
  const published = backEnds.flatMap(({ endpoints }) => endpoints.map((address) => address.replace(/:\d+$/, "")));
  const hosts = new Set([login.host, ...frontEndHosts, ...backEnds.map(({ host }) => host), ...published]);
  const entries: [string, string][] = [
    ...[...hosts].map((host, index): [string, string] => [host, placeholder(index)]),
    [login.user, "<user>"],
    [`'${login.user}'@`, "'<user>'@"],
    [login.password, "<password>"],
    [basicToken(login), "<credentials>"],
  ];
  return new Map(entries.filter(([text]) => text && !GENERIC.test(text)));
}
