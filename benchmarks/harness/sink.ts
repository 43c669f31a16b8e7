// A process that answers Stream Load on loopback and discards the text. The sender says how many rows to confirm.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { LOOPBACK } from "../../src/cluster/ports.ts";

let bytes = 0;
const server = createServer((request, response) => {
  if (request.method === "GET") return void response.end(String(bytes));
  const rows = Number(new URL(request.url ?? "", "http://sink").searchParams.get("rows"));
  request.on("data", (chunk: Buffer) => {
    bytes += chunk.length;
  });
  request.on("end", () => response.end(JSON.stringify({ Status: "Success", NumberLoadedRows: rows })));
});
server.listen(0, LOOPBACK, () => process.send?.((server.address() as AddressInfo).port));
process.on("disconnect", () => process.exit());
