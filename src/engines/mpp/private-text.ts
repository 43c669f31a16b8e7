import { privateTextOf } from "../private-text.ts";
import { basicToken } from "./http.ts";
import type { Survey } from "./survey.ts";

/** From the range reserved for documentation. Nodes stay apart, as profiles are checked for a report from each. */
const placeholder = (index: number) => `192.0.${2 + Math.floor(index / 254)}.${1 + (index % 254)}`;

export function clusterPrivateText({ login, backEnds, frontEndHosts }: Survey): Map<string, string> {
  const published = backEnds.flatMap(({ endpoints }) => endpoints.map((address) => address.replace(/:\d+$/, "")));
  const hosts = new Set([login.host, ...frontEndHosts, ...backEnds.map(({ host }) => host), ...published]);
  return privateTextOf(login, [
    ...[...hosts].map((host, index): [string, string] => [host, placeholder(index)]),
    [`'${login.user}'@`, "'<user>'@"],
    [basicToken(login), "<credentials>"],
  ]);
}
