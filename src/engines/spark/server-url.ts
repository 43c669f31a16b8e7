import { resolve } from "node:path";
import { suggest } from "../../common/suggest.ts";
import { TLS_MODES } from "../connecting/url.ts";
import { MissingPrerequisite } from "./missing-prerequisite.ts";

/** What `--url` says. No message here repeats a part of it that could be a password. */
export interface ServerUrl {
  host: string;
  port: number;
  user?: string;
  /** `auto`: verified, if the server has it. */
  tls: (typeof TLS_MODES)[number];
  /** A file of certificates to trust. */
  ca?: string;
  /** Absent: SASL if the server has it. */
  sasl?: boolean;
  /** The address of Spark's web UI, or `none`. Absent: it is looked for. */
  ui?: string;
  /** A folder that both sides see, by its name on each. */
  folder?: { here: string; there: string };
}

const DEFAULT_PORT = 10_000;
const OPTIONS = ["user", "tls", "ssl", "ca", "auth", "ui", "folder", "serverFolder"];
const TRAILING_SLASHES = /(?<!\/)\/+$/;
const PASSWORD_FIX = "Remove it, and put it in the environment variable LAYOUTBENCH_PASSWORD.";

const malformed = () =>
  new MissingPrerequisite(
    "--url is not the address of a Thrift server",
    "Write it as spark://USER@HOST:10000?OPTION=VALUE, with any password in LAYOUTBENCH_PASSWORD.",
  );

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new MissingPrerequisite("--url has a % that starts no escape", "Write it as %25.");
  }
}

function readOptions(pairs: string[]): Record<string, string | undefined> {
  const options: Record<string, string> = {};
  for (const pair of pairs.filter(Boolean)) {
    const [, key, value] = /^([A-Za-z.]+)=(.+)$/.exec(pair) ?? [];
    if (!key || !value) throw malformed();
    if (/^(password|pwd)$/i.test(key)) throw new MissingPrerequisite("--url holds a password", PASSWORD_FIX);
    const name = OPTIONS.find((option) => option.toLowerCase() === key.toLowerCase());
    if (!name) throw new MissingPrerequisite(`--url has no option "${key}"`, suggest(key, OPTIONS));
    options[name] = decoded(value);
  }
  return options;
}

function oneOf<Choice extends string>(name: string, value: string | undefined, ...choices: Choice[]) {
  const choice = choices.find((each) => each.toLowerCase() === value?.toLowerCase());
  if (value === undefined || choice) return choice;
  throw new MissingPrerequisite(`the option ${name} in --url has an unknown value`, suggest(value, choices));
}

/** `ssl` is JDBC's spelling. */
function tlsMode(tls?: string, ssl?: string, ca?: string): ServerUrl["tls"] {
  if (tls && ssl) throw new MissingPrerequisite("--url has both tls and ssl", "Remove one.");
  const jdbc = ssl && (oneOf("ssl", ssl, "true", "false") === "true" ? "required" : "off");
  const mode = oneOf("tls", tls, ...TLS_MODES) ?? (jdbc || "auto");
  if (!ca) return mode;
  if (mode === "off" || mode === "unverified")
    throw new MissingPrerequisite("--url has ca, but turns verifying off", "Remove one.");
  return "required";
}

function uiAddress(text: string | undefined): string | undefined {
  if (text === undefined || text === "none") return text;
  const url = /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (!url || url.username || url.password) {
    throw new MissingPrerequisite(
      "the option ui in --url is not a plain web address",
      "Write ui=http://HOST:4040, or ui=none.",
    );
  }
  return url.origin + url.pathname.replace(TRAILING_SLASHES, "").replace(/\/(jobs|api\/v1)$/, "");
}

/** Options follow a `?` or, as JDBC has them, a `;`. */
export function parseServerUrl(text: string): ServerUrl {
  const [address = "", ...pairs] = text.trim().split(/[?;&]/);
  const bare = address.replace(/^jdbc:/i, "");
  if (!/^(spark|hive2):\/\//i.test(bare) || !URL.canParse(bare)) throw malformed();
  const url = new URL(bare);
  if (url.password) throw new MissingPrerequisite("--url holds a password", PASSWORD_FIX);
  if (!url.hostname || url.hash || !/^\/?\w*$/.test(url.pathname)) throw malformed();

  const { user, tls, ssl, ca, auth, ui, folder, serverFolder } = readOptions(pairs);
  if (serverFolder && !folder) {
    throw new MissingPrerequisite(
      "--url has serverFolder but no folder",
      "Add folder=PATH, the same folder as this machine sees it.",
    );
  }
  const here = folder && resolve(folder);
  return {
    host: url.hostname.replace(/^\[|\]$/g, ""),
    port: Number(url.port || DEFAULT_PORT),
    user: decoded(url.username) || user,
    tls: tlsMode(tls, ssl, ca),
    ca,
    sasl: auth === undefined ? undefined : oneOf("auth", auth, "plain", "noSasl") === "plain",
    ui: uiAddress(ui),
    folder: here ? { here, there: serverFolder?.replace(TRAILING_SLASHES, "") ?? `file:${here}` } : undefined,
  };
}
