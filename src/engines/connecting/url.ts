import { isIPv4 } from "node:net";
import { InputError } from "../../common/errors.ts";
import { MAX_CERTIFICATE_BYTES, readTextFile } from "../../common/text-file.ts";

export const TLS_MODES = ["auto", "required", "unverified", "off"] as const;

/** What differs between the URLs of one engine and another's. */
export interface UrlForm {
  /** The first is the one that messages suggest. */
  schemes: string[];
  port: number;
  user: string;
  /** Beside `tls` and `ca`. */
  options?: string[];
  /** True where a client can only connect to a database, so that the URL may name one. */
  entersByDatabase?: boolean;
}

export interface ClusterUrl {
  host: string;
  port: number;
  user: string;
  tls: (typeof TLS_MODES)[number];
  /** The text of the certificate file. */
  ca?: string;
  httpPort?: number;
  /** The user accepts that requests carry the password over plain HTTP. */
  plainHttp?: true;
  database?: string;
}

export const isLoopback = (host: string): boolean =>
  ["localhost", "::1"].includes(host) || (isIPv4(host) && host.startsWith("127."));

/** No message repeats any part of the URL, which may hold a secret. */
export function parseUrl(text: string, form: UrlForm): ClusterUrl {
  const options = ["tls", "ca", ...(form.options ?? [])];
  const refuse = (cause: string, fix = `Write it as ${form.schemes[0]}://user@host:${form.port}.`) =>
    new InputError(`The --url ${cause}. ${fix}`);
  // By the text, since a password with # or / in it would be parsed as something else.
  if (/^[^/]*\/\/[^:]*:.*@/s.test(text) || /[?&](password|pwd|pass)=/i.test(text)) {
    throw refuse("holds a password", "Remove it, and put it in the environment variable LAYOUTBENCH_PASSWORD.");
  }
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url?.hostname || !form.schemes.includes(url.protocol.slice(0, -1))) throw refuse("cannot be read");
  if ((url.pathname.length > 1 && !form.entersByDatabase) || url.hash) {
    throw refuse("has more after its port", "Remove that: layoutbench makes databases of its own.");
  }
  if ([...url.searchParams.keys()].some((key) => !options.includes(key))) {
    throw refuse("has an unknown option", `The options are ${options.join(", ")}.`);
  }

  const [caFile, httpPort] = [url.searchParams.get("ca"), url.searchParams.get("httpPort")];
  const tls = TLS_MODES.find((mode) => mode === (url.searchParams.get("tls") ?? "auto"));
  if (!tls) throw refuse("has an unknown value for tls", `Use one of ${TLS_MODES.join(", ")}.`);
  if (caFile !== null && (tls === "off" || tls === "unverified"))
    throw refuse(`has both ca and tls=${tls}`, "Remove one.");
  if (httpPort !== null && !(/^\d+$/.test(httpPort) && Number(httpPort) > 0 && Number(httpPort) < 65_536)) {
    throw refuse("has an httpPort that is no port", "Give a number such as 8030.");
  }
  const http = url.searchParams.get("http");
  if (http !== null && http !== "plain") throw refuse("has an unknown value for http", "Its one value is plain.");
  if (http !== null && tls === "required") throw refuse("has both http=plain and tls=required", "Remove one.");
  const decoded = (part: string, what: string) => {
    try {
      return decodeURIComponent(part) || undefined;
    } catch {
      throw refuse(`has a stray % in its ${what} name`, "Write it as %25.");
    }
  };
  return {
    host: url.hostname.replace(/^\[(.*)\]$/, "$1"),
    port: Number(url.port || form.port),
    user: decoded(url.username, "user") ?? form.user,
    database: decoded(url.pathname.slice(1), "database"),
    tls,
    ca: caFile === null ? undefined : readTextFile(caFile, MAX_CERTIFICATE_BYTES),
    httpPort: httpPort === null ? undefined : Number(httpPort),
    plainHttp: http === null ? undefined : true,
  };
}
