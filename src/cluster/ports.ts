import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";

export const LOOPBACK = "127.0.0.1";

/**
 * A different free loopback port for each name. A server may take half a minute to bind its port, so each is left in
 * TIME_WAIT: for a minute, Linux gives it only to a program that asks for that number. Still check who answers on one.
 */
export async function freePorts<Name extends string>(...names: Name[]): Promise<Record<Name, number>> {
  // The side that closes first is the one that waits.
  const held = names.map((name) => ({ name, server: createServer((socket) => socket.end()).listen(0, LOOPBACK) }));
  try {
    await Promise.all(held.map(({ server }) => once(server, "listening")));
    const ports = held.map(({ name, server }) => [name, (server.address() as AddressInfo).port] as const);
    await Promise.all(ports.map(([, port]) => once(connect(port, LOOPBACK).resume(), "close")));
    return Object.fromEntries(ports) as Record<Name, number>;
  } finally {
    await Promise.all(held.map(({ server }) => new Promise((closed) => server.close(closed))));
  }
}
