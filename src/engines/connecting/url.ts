import { isIPv4 } from "node:net";
import { Unavailable } from "../../common/errors.ts";
import { sameName, suggest } from "../../common/suggest.ts";
import { MAX_CERTIFICATE_BYTES, readTextFile } from "../../common/text-file.ts";

const TLS_MODES = ["auto", "required", "unverified", "off"] as const;

/** What differs between the URLs of one engine and another's. */
export interface UrlForm {
  /** The first is the one that messages suggest. */
  schemes: string[];
  port: number;
  /** For a URL that names none. Empty where the server needs none. */
  user: string;
  /** Beside `tls` and `ca`. */
  options?: string[];
  /** True where the URL's path may name a database. */
  takesDatabase?: boolean;
  /** True where JDBC's form works too: `jdbc:` in front, `;` before options, and the options `user` and `ssl`. */
  jdbc?: boolean;
}

export interface ServerUrl {
  host: string;
  port: number;
  user: string;
  database?: string;
  /** `auto`: verified, if the server has it. */
  tls: (typeof TLS_MODES)[number];
  /** A file of certificates to trust. */
  ca?: string;
}

type Options = Record<string, string | undefined>;

export const isLoopback = (host: string): boolean =>
  ["localhost", "::1"].includes(host) || (isIPv4(host) && host.startsWith("127."));

/** What comes before `://`, in lower case. */
export const schemeOf = (url: string): string => /^([^/]*):\/\//.exec(url)?.[1]?.toLowerCase() ?? "";

/** Neither argument may repeat a part of the URL, which could hold a secret. */
export const badUrl = (cause: string, fix: string): Unavailable => new Unavailable(`The --url ${cause}.`, fix);

/** The value of an option that has a few choices, in any letter case. */
export function choiceOf<Choice extends string>(options: Options, name: string, choices: readonly Choice[]) {
  const value = options[name];
  if (value === undefined) return undefined;
  const choice = choices.find((each) => sameName(each, value));
  if (!choice) throw badUrl(`has an unknown value for ${name}`, suggest(value, choices));
  return choice;
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw badUrl("has a % that starts no escape", "Write it as %25.");
  }
}

/** It goes by the text, since a password with `#`, `/` or `?` in it would be parsed as something else. */
function refusePassword(address: string, unknownOptions: string[]): void {
  const followsUser = /^[^/]*\/\/[^:]*:.*@/s.test([address, ...unknownOptions].join("&"));
  if (followsUser || unknownOptions.some((option) => /^(password|pwd|pass)=/i.test(option))) {
    throw badUrl("holds a password", "Remove it, and put it in the environment variable LAYOUTBENCH_PASSWORD.");
  }
}

/** Splits a URL into its address and its options, by the spelling that the form has for them. */
function splitOptions(text: string, form: UrlForm): { address: string; options: Options } {
  const names = ["tls", "ca", ...(form.jdbc ? ["user", "ssl"] : []), ...(form.options ?? [])];
  const [address = "", ...pairs] = text.trim().split(form.jdbc ? /[?;&]/ : /[?&]/);
  const known: [name: string, value: string][] = [];
  const unknown: string[] = [];
  for (const pair of pairs.filter(Boolean)) {
    const [key, value = ""] = pair.split(/=(.*)/s);
    const name = names.find((each) => sameName(each, key));
    if (name) known.push([name, value]);
    else unknown.push(pair);
  }
  refusePassword(address, unknown);
  if (unknown[0]) throw badUrl("has an unknown option", suggest(unknown[0].replace(/=.*/s, ""), names));
  const options: Options = {};
  for (const [name, value] of known) {
    if (value === "") throw badUrl(`has no value for ${name}`, "Give one, or remove the option.");
    if (name in options) throw badUrl(`has ${name} twice`, "Remove one.");
    options[name] = decoded(value);
  }
  return { address: form.jdbc ? address.replace(/^jdbc:/i, "") : address, options };
}

function tlsMode(options: Options): ServerUrl["tls"] {
  if (options.tls && options.ssl) throw badUrl("has both tls and ssl", "Remove one.");
  let mode = choiceOf(options, "tls", TLS_MODES) ?? "auto";
  const ssl = choiceOf(options, "ssl", ["true", "false"]);
  if (ssl) mode = ssl === "true" ? "required" : "off";
  if (options.ca && (mode === "off" || mode === "unverified")) {
    throw badUrl("has ca, but turns verifying off", "Remove one.");
  }
  return mode;
}

/** Reads the `--url` of any engine. The engine's own options come back as text, for it to check. */
export function parseUrl(text: string, form: UrlForm): { url: ServerUrl; options: Options } {
  const { address, options } = splitOptions(text, form);
  const parsed = URL.canParse(address) ? new URL(address) : undefined;
  if (!parsed?.hostname || !form.schemes.includes(schemeOf(address))) {
    throw badUrl("cannot be read", `Write it as ${form.schemes[0]}://user@host:${form.port}.`);
  }
  const path = parsed.pathname.slice(1);
  if (parsed.hash || (path && !form.takesDatabase)) {
    throw badUrl("has more after its port", "Remove that: layoutbench makes databases of its own.");
  }
  const url = {
    host: parsed.hostname.replace(/^\[(.*)\]$/, "$1"),
    port: Number(parsed.port || form.port),
    user: decoded(parsed.username) || options.user || form.user,
    database: decoded(path) || undefined,
    tls: tlsMode(options),
    ca: options.ca,
  };
  return { url, options };
}

export interface TlsOptions {
  /** The text of the certificate file. */
  ca?: string;
  rejectUnauthorized: boolean;
}

/** Undefined with `tls=off`. */
export function tlsOptions({ tls, ca }: ServerUrl): TlsOptions | undefined {
  if (tls === "off") return undefined;
  return { ca: ca && readTextFile(ca, MAX_CERTIFICATE_BYTES), rejectUnauthorized: tls !== "unverified" };
}

/** Whether a server without TLS is acceptable. Naming a certificate demands TLS. */
export const tlsIsOptional = ({ tls, ca }: ServerUrl): boolean => tls === "auto" && ca === undefined;
