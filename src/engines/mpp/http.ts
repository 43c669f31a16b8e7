import { createReadStream, statSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import type { Login } from "./connection.ts";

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
  const length = method === "PUT" && { "Content-Length": file ? statSync(file).size : 0 };
  const request = (url.protocol === "https:" ? https : http).request(url, {
    ...login.tls,
    method,
    agent: false,
    signal,
    headers: { Authorization: `Basic ${basicToken(login)}`, ...length, ...headers },
  });
  const body = file ? createReadStream(file, { highWaterMark: 1 << 20 }) : undefined;
  try {
    // A server may answer before it has read the body. The answer then counts, and not the failed write.
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      request.on("response", resolve).on("error", reject);
      if (body) body.on("error", reject).pipe(request);
      else request.end();
    });
    body?.unpipe(request);
    return { status: response.statusCode ?? 0, location: response.headers.location, body: await text(response) };
  } finally {
    body?.destroy();
    request.destroy();
    signal.throwIfAborted();
  }
}
