import { createServer } from "node:http";
import { Catalog } from "./catalog.ts";
import { refuseIf } from "./create-table.ts";
import { ENGINES } from "./engines.ts";
import { Listeners, LOAD_PATH, sendJson } from "./listening.ts";
import { runLoad } from "./loads.ts";
import { mysqlServer } from "./mysql-server.ts";
import { replayProfile } from "./recordings.ts";
import { SqlSession } from "./sql-session.ts";

const HEARTBEAT_MS = 200;

/** All are on unless a test says otherwise. A test may also set `refuse`, `redirectTo`, `blankJobStatus`, `memoryRows` and `otherFrontEnd`. */
const TRAPS = {
  /** From a BE's first heartbeat to the report of its disks, times its place in the list. */
  diskMs: 300,
  statisticsMs: 1500,
  reportMs: 200,
  unstableMs: 1000,
  /** A profile is missing for this long, and partial for as long again. */
  profileMs: 60,
  lostReplies: 1,
  publishTimeouts: 1,
};

export class FrontEnd {
  backEnds = [];
  sessions = new Map();
  profiles = new Map();
  statements = [];
  resourceGroups = ["benchmarks"];
  seen = { repeatedLabels: 0, redirects: 0, cachedQueries: 0, profiledQueries: 0, secureLogins: 0, plainLogins: 0 };

  static async start(
    name,
    { host = "127.0.0.1", ports = {}, version, users = { root: "" }, tls, traps, config, globals } = {},
  ) {
    const frontEnd = new FrontEnd();
    const engine = ENGINES[name](version);
    const listeners = new Listeners(host);
    Object.assign(frontEnd, { engine, users, globals, listeners, traps: { ...TRAPS, ...traps } });
    frontEnd.statisticsAt = Date.now() + frontEnd.traps.statisticsMs;
    frontEnd.catalog = await Catalog.open(engine, frontEnd.traps);

    const fromBackEnd = frontEnd.#fromBackEnd.bind(frontEnd);
    frontEnd.rpcPort = await listeners.listen(createServer(fromBackEnd).on("checkContinue", fromBackEnd), ports.rpc);
    const http = createServer(frontEnd.#http.bind(frontEnd)).on("checkContinue", frontEnd.#http.bind(frontEnd));
    frontEnd.httpPort = await listeners.listen(http, ports.http);
    const modes = name === "doris" ? { deploy_mode: "", cloud_unique_id: "" } : { run_mode: "shared_nothing" };
    frontEnd.config = { http_port: frontEnd.httpPort, tablet_stat_update_interval_second: 0, ...modes, ...config };
    const mysql = mysqlServer({ ...engine, version: engine.handshake, users, tls }, (client) => {
      frontEnd.seen[client.secure ? "secureLogins" : "plainLogins"]++;
      return new SqlSession(frontEnd, client);
    });
    frontEnd.mysqlPort = await listeners.listen(mysql, ports.mysql);
    frontEnd.heartbeats = setInterval(() => frontEnd.backEnds.map((backEnd) => frontEnd.#beat(backEnd)), HEARTBEAT_MS);
    return frontEnd;
  }

  close() {
    clearInterval(this.heartbeats);
    this.listeners.close();
  }

  addBackEnd(host, heartbeatPort) {
    const same = this.backEnds.some((each) => each.host === host && each.heartbeatPort === heartbeatPort);
    refuseIf(same, `Same backend already exists[${host}:${heartbeatPort}]`);
    this.backEnds.push({ id: this.catalog.newId(), host, heartbeatPort, alive: false });
  }

  usableBackEnds() {
    return this.backEnds.filter(({ alive, disksAt }) => alive && Date.now() >= disksAt);
  }

  userOf(request) {
    const [, user, password] =
      /^([^:]*):(.*)$/s.exec(Buffer.from(request.headers.authorization?.slice(6) ?? "", "base64").toString()) ?? [];
    return user !== undefined && this.users[user] === password ? user : undefined;
  }

  profileText(id) {
    const query = this.profiles.get(id);
    const age = query ? Date.now() - query.at : -1;
    if (age < this.traps.profileMs) return undefined;
    return replayProfile(query.recording, {
      engine: this.engine.name,
      user: query.user,
      host: this.backEnds[0].host,
      whole: age >= 2 * this.traps.profileMs,
    });
  }

  async #beat(backEnd) {
    try {
      const headers = { "rpc-port": String(this.rpcPort), "known-as": backEnd.host };
      const reply = await fetch(`http://${backEnd.host}:${backEnd.heartbeatPort}/`, {
        headers,
        signal: AbortSignal.timeout(10_000),
      });
      Object.assign(backEnd, await reply.json(), { alive: true });
      backEnd.disksAt ??= Date.now() + this.traps.diskMs * (1 + this.backEnds.indexOf(backEnd));
    } catch {
      backEnd.alive = false;
    }
  }

  #http(request, response) {
    const url = new URL(request.url, "http://front-end");
    const doris = this.engine.name === "doris";
    const user = this.userOf(request);
    response.setHeader("Connection", "close");
    if (url.pathname === "/api/health")
      return sendJson(response, { online_backend_num: this.backEnds.filter(({ alive }) => alive).length });
    if (!user)
      return doris
        ? sendJson(response, { msg: "Unauthorized", code: 401, data: "Access denied", count: 0 })
        : response.writeHead(401).end("Access denied");
    if (request.method === "PUT" && LOAD_PATH.test(url.pathname)) {
      if (!request.headers.expect) return sendJson(response, this.engine.noExpect);
      const usable = this.usableBackEnds();
      const { host, httpPort } = usable[this.seen.redirects++ % usable.length];
      const credentials = doris ? `${user}:${this.users[user]}@` : "";
      return response
        .writeHead(307, {
          Location: `http://${credentials}${this.traps.redirectTo ?? `${host}:${httpPort}`}${url.pathname}`,
        })
        .end();
    }
    if (!doris || url.pathname !== "/api/profile") return response.writeHead(404).end();
    const id = url.searchParams.get("query_id");
    const profile = this.profileText(id);
    sendJson(
      response,
      profile
        ? { msg: "success", code: 0, data: { profile } }
        : { msg: "Error", code: 1, data: `query id ${id} not found.` },
    );
  }

  /** The path is not decoded, and failures go out as HTTP 200. */
  async #fromBackEnd(request, response) {
    if (request.url.startsWith("/api/_load_error_log?")) return response.end(this.errorLog);
    const path = request.method === "PUT" && LOAD_PATH.exec(request.url);
    if (!path) return response.writeHead(404).end();
    const { socket } = request;
    const reply = await runLoad(this, request, response, path.slice(1), `http://${request.headers.host}`);
    if (reply) sendJson(response, reply);
    else socket.destroy();
  }
}
