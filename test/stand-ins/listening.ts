import { once } from "node:events";

export const LOAD_PATH = /^\/api\/([^/]+)\/([^/]+)\/_stream_load$/;

/** Servers on one address that close together, with their connections. */
export class Listeners {
  #servers = [];
  #sockets = new Set();

  constructor(host) {
    this.host = host;
  }

  async listen(server, port = 0) {
    this.#servers.push(server);
    server.on("connection", (socket) => this.#sockets.add(socket.on("close", () => this.#sockets.delete(socket))));
    await once(server.listen(port, this.host), "listening");
    return server.address().port;
  }

  close() {
    for (const server of this.#servers) server.close();
    for (const socket of this.#sockets) socket.destroy();
  }
}

export const sendJson = (response, value) =>
  response.setHeader("Content-Type", "application/json").end(JSON.stringify(value, null, 4));
