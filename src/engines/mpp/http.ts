import { createReadStream, statSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import type { Login } from "./link.ts";

/** As curl does, the body goes out anyway when a server ignores `Expect`. */
const CONTINUE_MS = 3000;

export interface Reply {
  status: number;
  location?: string;
  body: string;
}

export interface HttpCall {
  method?: "GET" | "PUT";
  headers?: Record<string, string>;
  /** Sent as the body. */
  file?: string;
  signal: AbortSignal;
}

export const basicToken = ({ user, password }: Pick<Login, "user" | "password">): string =>
  Buffer.from(`${user}:${password}`).toString("base64");

/** Follows no redirect. `fetch` will not do: it refuses the `Expect` header, on which the front ends insist. */
export async function send(
  url: URL,
  login: Login,
  { method = "GET", headers, file, signal }: HttpCall,
): Promise<Reply> {
  signal.throwIfAborted();
  const upload = method === "PUT" && { "Content-Length": file ? statSync(file).size : 0, Expect: "100-continue" };
  const request = (url.protocol === "https:" ? https : http).request(url, {
    ...login.tls,
    method,
    agent: false,
    signal,
    headers: { Authorization: `Basic ${basicToken(login)}`, ...upload, ...headers },
  });
  const body = file ? createReadStream(file, { highWaterMark: 1 << 20 }) : undefined;
  // A back end refuses a used label on seeing the headers and hangs up, which would lose its answer to an upload under way.
  const goAhead = setTimeout(() => request.emit("continue"), CONTINUE_MS);
  try {
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      request.on("response", resolve).on("error", reject);
      body?.on("error", reject);
      if (body) request.once("continue", () => body.pipe(request));
      else request.end();
    });
    clearTimeout(goAhead);
    body?.unpipe(request);
    return { status: response.statusCode ?? 0, location: response.headers.location, body: await text(response) };
  } finally {
    clearTimeout(goAhead);
    body?.destroy();
    request.destroy();
    signal.throwIfAborted();
  }
}
