import { messageOf } from "../../common/errors.ts";
import { send } from "./http.ts";
import { readLoadReply } from "./load-reply.ts";
import { endpoint } from "./show.ts";
import { brief, LoadRefused, type LoadRoute } from "./stream-load.ts";
import type { Survey } from "./survey.ts";

const ASK_MS = 30_000;

/** Asks the FE where each load should go. The password and the rows go only to the cluster's own BEs. */
export function redirectRoute({ login, frontEndHttp, backEnds, httpsOnly }: Survey): LoadRoute {
  const known = new Set(backEnds.flatMap(({ endpoints }) => endpoints));
  const reach = (url: URL) => {
    const secure = url.protocol === "https:";
    const allowed = secure || (url.protocol === "http:" && !httpsOnly);
    // Rebuilt, because Doris writes the credentials into it.
    const target = `${url.protocol}//${url.host}${url.pathname}${url.search}`;
    return allowed && known.has(endpoint(url.hostname, url.port || (secure ? 443 : 80))) ? new URL(target) : undefined;
  };
  return {
    reach,
    async next(path, signal) {
      const frontEnd = new URL(path, frontEndHttp);
      // With no body: an FE closes the connection on its answer, which an upload under way could lose.
      const call = {
        method: "PUT",
        signal: AbortSignal.any([signal, AbortSignal.timeout(ASK_MS)]),
      } as const;
      const response = await send(frontEnd, login, call).catch((error) => {
        throw new Error(
          `${messageOf(error)}. If the FE's HTTP port is not ${frontEndHttp.port}, add ?httpPort=PORT to the URL.`,
        );
      });
      if (response.status === 307) {
        // Cut out by hand, as Doris does not escape the password that it puts there.
        const location = response.location?.replace(/\/\/.*@/s, "//") ?? "";
        const named = URL.canParse(location) ? new URL(location) : undefined;
        const url = named && reach(named);
        if (url) return url;
        const where =
          httpsOnly && named?.protocol === "http:"
            ? `plain HTTP, ${httpsOnly.reason}. ${httpsOnly.fix}`
            : "an address that is none of the cluster's BEs.";
        throw new LoadRefused(`the FE redirects to ${where} Nothing was sent there.`);
      }
      const reply = readLoadReply(response.body);
      // A proxy that follows the redirect itself has passed the empty load on.
      if (reply.outcome === "committed" || (reply.outcome === "failed" && reply.fromBackEnd)) return frontEnd;
      if (response.status >= 500) throw new Error(brief(response));
      throw new LoadRefused(`the FE refused it: ${reply.outcome === "failed" ? reply.message : brief(response)}`);
    },
  };
}
