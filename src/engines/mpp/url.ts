import { type ClusterUrl, parseUrl } from "../connecting/url.ts";

export function parseClusterUrl(text: string, engine: string): ClusterUrl {
  return parseUrl(text, { schemes: [engine, "mysql"], port: 9030, user: "root", options: ["httpPort", "http"] });
}
