import { isLoopback } from "../connecting/url.ts";
import type { ClusterUrl } from "./url.ts";

/**
 * Why no request may go over plain HTTP, with the way out; undefined where one may. Each request carries the password
 * readably, so it crosses a network bare only when the user says so.
 */
export function whyHttpsOnly(url: ClusterUrl, password: string, backEndHosts: string[]): string | undefined {
  if (url.tls === "required") return "which tls=required forbids. Turn HTTPS on there, or remove tls=required";
  const accepted = url.plainHttp || url.tls === "off";
  if (accepted || password === "" || [url.host, ...backEndHosts].every(isLoopback)) return undefined;
  return "where the password would cross the network unencrypted. Turn HTTPS on there, or accept that with http=plain in --url";
}
