import { isLoopback } from "../connecting/url.ts";
import type { ClusterUrl } from "./url.ts";

/**
 * Why no request may go over plain HTTP, as a clause, with the way out; undefined where one may. Each request carries the password
 * readably, so it crosses a network bare only when the user says so.
 */
export function whyHttpsOnly(url: ClusterUrl, password: string, backEndHosts: string[]) {
  if (url.tls === "required") {
    return { reason: "which tls=required forbids", fix: "Turn HTTPS on there, or remove tls=required." };
  }
  const accepted = url.plainHttp || url.tls === "off";
  if (accepted || password === "" || [url.host, ...backEndHosts].every(isLoopback)) return undefined;
  return {
    reason: "where the password would cross the network unencrypted",
    fix: "Turn HTTPS on there, or accept that with http=plain in --url.",
  };
}
