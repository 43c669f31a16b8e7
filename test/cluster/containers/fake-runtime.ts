import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/** What Docker Desktop reports when it is set to 8 GB. */
export const DESKTOP_8_GB = 8_217_448_448;

/** A socket that answers what a check asks of Docker Desktop. `held` is the memory of each running container. */
export async function fakeRuntime({ info = {}, held = [] } = {}) {
  // Not the temporary folder of macOS, whose path leaves no room in a socket's name.
  const folder = mkdtempSync("/tmp/layoutbench-");
  const requests = [];
  const answers = {
    "/info": { OSType: "linux", OperatingSystem: "Docker Desktop", NCPU: 8, MemTotal: DESKTOP_8_GB, ...info },
    "/version": { Version: "28.3.2", Arch: "arm64" },
    "/containers/json": held.map((_, Id) => ({ Id: `c${Id}` })),
    ...Object.fromEntries(held.map((anon, id) => [`/containers/c${id}/stats`, { memory_stats: { stats: { anon } } }])),
  };
  const server = createServer(({ method, url }, response) => {
    requests.push(method);
    const answer = answers[url.split("?")[0]];
    response.writeHead(answer ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(answer ?? {}));
  }).listen(`${folder}/docker.sock`);
  await once(server, "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
    rmSync(folder, { recursive: true });
  });
  return { address: `unix://${folder}/docker.sock`, requests };
}
