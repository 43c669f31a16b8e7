import { resolve } from "node:path";
import { badUrl, choiceOf, parseUrl, type ServerUrl, type UrlForm } from "../connecting/url.ts";

export interface SparkUrl extends ServerUrl {
  /** Absent: SASL if the server has it. */
  sasl?: boolean;
  /** The address of Spark's web UI, or `none`. Absent: it is looked for. */
  ui?: string;
  /** A folder that both sides see, by its name on each. */
  folder?: { here: string; there: string };
}

const FORM: UrlForm = {
  schemes: ["spark", "hive2"],
  port: 10_000,
  user: "",
  options: ["auth", "ui", "folder", "serverFolder"],
  takesDatabase: true,
  jdbc: true,
};
const TRAILING_SLASHES = /(?<!\/)\/+$/;

function uiAddress(text: string | undefined): string | undefined {
  if (text === undefined || text === "none") return text;
  const url = /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (!url || url.username || url.password) {
    throw badUrl("has a ui that is not a plain web address", "Write ui=http://HOST:4040, or ui=none.");
  }
  return url.origin + url.pathname.replace(TRAILING_SLASHES, "").replace(/\/(jobs|api\/v1)$/, "");
}

export function parseServerUrl(text: string): SparkUrl {
  const { url, options } = parseUrl(text, FORM);
  const { ui, folder, serverFolder } = options;
  if (serverFolder && !folder) {
    throw badUrl("has serverFolder but no folder", "Add folder=PATH, the same folder as this machine sees it.");
  }
  const auth = choiceOf(options, "auth", ["plain", "noSasl"]);
  const here = folder && resolve(folder);
  return {
    ...url,
    sasl: auth && auth === "plain",
    ui: uiAddress(ui),
    folder: here ? { here, there: serverFolder?.replace(TRAILING_SLASHES, "") ?? `file:${here}` } : undefined,
  };
}
