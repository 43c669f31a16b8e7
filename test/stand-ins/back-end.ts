import { createServer, request as httpRequest } from "node:http";
import { Listeners, sendJson } from "./listening.ts";

/** A BE learns of its FE from the first heartbeat, and passes loads on to it: the FE holds the rows. */
export async function startBackEnd({ host = "127.0.0.1", ports = {} } = {}) {
  const listeners = new Listeners(host);
  const backEnd = { host, loads: 0, compactionLooks: 0, close: () => listeners.close() };
  let frontEnd;

  function serve(request, response) {
    if (request.url === "/api/health") return sendJson(response, { status: "OK" });
    // Busy at the first look, as after a real load.
    if (request.url === "/api/compaction/run_status") {
      return sendJson(response, {
        BaseCompaction: { "/storage": [] },
        CumulativeCompaction: { "/storage": backEnd.compactionLooks++ ? [] : ["10004"] },
      });
    }
    if (!frontEnd)
      return sendJson(response, { TxnId: -1, Status: "Fail", Message: "Have not get FE Master heartbeat yet" });
    if (request.method === "PUT") backEnd.loads++;
    const { method, url: path, headers } = request;
    const onward = httpRequest(
      { ...frontEnd.address, method, path, agent: false, headers: { ...headers, host: frontEnd.knownAs } },
      (reply) => reply.pipe(response.writeHead(reply.statusCode, { "Content-Type": "application/json" })),
    );
    request
      .on("error", () => onward.destroy())
      .pipe(onward.on("error", () => response.headersSent || request.socket.destroy()));
    onward.on("continue", () => response.writeContinue());
  }
  const http = createServer(serve).on("checkContinue", serve);
  Object.assign(backEnd, { http, httpPort: await listeners.listen(http, ports.http) });

  const heartbeat = createServer((request, response) => {
    const address = { host: request.socket.remoteAddress, port: Number(request.headers["rpc-port"]) };
    frontEnd = { address, knownAs: `${request.headers["known-as"]}:${backEnd.httpPort}` };
    sendJson(response, { httpPort: backEnd.httpPort });
  });
  backEnd.heartbeatPort = await listeners.listen(heartbeat, ports.heartbeat);
  return backEnd;
}
