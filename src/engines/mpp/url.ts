import { badUrl, choiceOf, parseUrl, type ServerUrl } from "../connecting/url.ts";

export interface ClusterUrl extends ServerUrl {
  httpPort?: number;
  /** The user accepts that requests carry the password over plain HTTP. */
  plainHttp?: true;
}

export function parseClusterUrl(text: string, engine: string): ClusterUrl {
  const form = { schemes: [engine, "mysql"], port: 9030, user: "root", options: ["httpPort", "http"] };
  const { url, options } = parseUrl(text, form);
  const { httpPort } = options;
  if (httpPort && !(/^\d+$/.test(httpPort) && Number(httpPort) > 0 && Number(httpPort) < 65_536)) {
    throw badUrl("has an httpPort that is no port", "Give a number such as 8030.");
  }
  const plain = choiceOf(options, "http", ["plain"]);
  if (plain && url.tls === "required") throw badUrl("has both http=plain and tls=required", "Remove one.");
  return { ...url, httpPort: httpPort ? Number(httpPort) : undefined, plainHttp: plain && true };
}
