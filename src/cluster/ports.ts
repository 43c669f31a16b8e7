import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

export const LOOPBACK = "127.0.0.1";

/** A different free loopback port for each name. Nothing reserves them, so check who answers on one. */
export async function freePorts<Name extends string>(...names: Name[]): Promise<Record<Name, number>> {
  const held = names.map((name) => ({ name, server: createServer().listen(0, LOOPBACK) }));
  try {
    await Promise.all(held.map(({ server }) => once(server, "listening")));
    const ports = held.map(({ name, server }) => [name, (server.address() as AddressInfo).port]);
    return Object.fromEntries(ports);
  } finally {
    await Promise.all(held.map(({ server }) => new Promise((closed) => server.close(closed))));
  }
}
