import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { databaseName, newRunId } from "../../../src/engines/database-name.ts";
import { doris } from "../../../src/engines/doris/doris-engine.ts";
import { starrocks } from "../../../src/engines/starrocks/starrocks-engine.ts";
import { startBackEnd } from "../../stand-ins/back-end.ts";
import { startStandIn } from "../../stand-ins/cluster.ts";
import { tempFolder } from "../../support/folders.ts";
import { requestAt, signal, sourceOf, started } from "./support.ts";

const source = await sourceOf("SELECT range AS id FROM range(10)");

async function refusal(engine, url, more) {
  const { available, reason, fix } = await engine.check(requestAt(url, more));
  expect(available).toBe(false);
  return `${reason} ${fix}`;
}

describe.each([
  [starrocks, doris, "3.2.16"],
  [doris, starrocks, "2.1.6"],
])("%#: the user's cluster", (engine, other, old) => {
  test("check only reads, and reports the free space", async () => {
    using standIn = await startStandIn(engine.name);
    expect(await engine.check(requestAt(standIn.url))).toMatchObject({ available: true, freeDiskBytes: 300 * 2 ** 30 });
    expect(standIn.frontEnd.statements.filter((sql) => !/^(ADMIN )?SHOW /.test(sql))).toEqual([]);
  });

  test("a wrong password, engine, version, port or privilege is named", async () => {
    using standIn = await startStandIn(engine.name, { version: old, users: { ann: "right" } });
    const env = { LAYOUTBENCH_PASSWORD: "right" };
    expect(await refusal(engine, standIn.url)).toMatch(/Put the password in LAYOUTBENCH_PASSWORD/);
    expect(await refusal(engine, standIn.url, { env: { LAYOUTBENCH_PASSWORD: "wrong" } })).toMatch(
      /refused the user or the password/,
    );
    expect(await refusal(engine, standIn.url, { env })).toMatch(/too old/);
    expect(await refusal(other, standIn.url.replace(engine.name, "mysql"), { env })).toMatch(/The server is not/);
    using closed = await startStandIn(engine.name, { traps: { refuse: /SHOW BACKENDS/ } });
    expect(await refusal(engine, closed.url)).toMatch(/The user needs (OPERATE|ADMIN)/);
    closed.frontEnd.close();
    expect(await refusal(engine, closed.url)).toMatch(/No FE answers/);
    await expect(started(engine, requestAt(closed.url))).rejects.toThrow(/^The cluster could not be reached/);
  });

  test("a user who cannot drop a database loads nothing, and the FE's words are shown but not stored", async () => {
    using standIn = await startStandIn(engine.name, { traps: { refuse: /^DROP DATABASE/ } });
    const notices = [];
    const context = { signal, id: newRunId(), progress() {}, notice: (line) => notices.push(line) };
    await expect(engine.start(requestAt(standIn.url), context)).rejects.toThrow(/refused the run\.$/);
    const [left, ...others] = standIn.frontEnd.catalog.databases.keys();
    expect([others, notices]).toEqual([[], [expect.stringMatching(`cannot drop ${left}.*A run needs.*Access denied`)]]);
  });

  test("an interrupt while a database is being created leaves none", async () => {
    using standIn = await startStandIn(engine.name);
    const { cluster } = await started(engine, requestAt(standIn.url));
    const interrupt = new AbortController();
    let delay;
    standIn.frontEnd.traps.before = (sql) => {
      if (!sql.startsWith("CREATE DATABASE")) return;
      interrupt.abort(new Error("interrupted"));
      delay = sleep(300);
      return delay;
    };
    const design = engine.design({ database: databaseName(newRunId(), 1), tables: [], settings: {} });
    await expect(cluster.open(design, interrupt.signal)).rejects.toThrow("interrupted");
    await cluster.stop();
    await delay;
    await sleep(0);
    expect([...standIn.frontEnd.catalog.databases.keys()]).toEqual([]);
  });

  test("a resource group that does not exist is refused", async () => {
    using standIn = await startStandIn(engine.name);
    expect(await refusal(engine, standIn.url, { resourceGroup: "none" })).toMatch(/none.*Check --resource-group/);
  });

  test("a redirect to a server that is none of its BEs is not followed", async () => {
    const stranger = await startBackEnd();
    let visits = 0;
    stranger.http.on("connection", () => visits++);
    using standIn = await startStandIn(engine.name, { traps: { redirectTo: `127.0.0.1:${stranger.httpPort}` } });
    await using run = await started(engine, requestAt(standIn.url));
    await expect(run.load(source).finally(stranger.close)).rejects.toThrow(/none of the cluster's BEs/);
    expect(visits).toBe(0);
  });

  test("kept databases are leftovers, and no other database is", async () => {
    using standIn = await startStandIn(engine.name);
    const { catalog } = standIn.frontEnd;
    await catalog.createDatabase("layoutbench_theirs_1");
    const run = await started(engine, requestAt(standIn.url, { keep: true }));
    const { database } = await run.load(source);
    await run.cluster.stop();
    expect(run.cluster.kept).toEqual([
      expect.stringMatching(`${database.slice(0, -1)}.*clean --url URL --older-than 0$`),
    ]);

    const leftovers = await engine.server.leftovers(requestAt(standIn.url), signal);
    expect(leftovers.databases).toEqual([database]);
    await expect(leftovers.drop("layoutbench_theirs_1")).rejects.toThrow(/not a database that layoutbench made/);
    await leftovers.drop(database);
    expect([...catalog.databases.keys()]).toEqual(["layoutbench_theirs_1"]);
  });

  test("a shared-data cluster is reported, and httpPort overrides the port that it names", async () => {
    const config = engine === doris ? { deploy_mode: "cloud" } : { run_mode: "shared_data" };
    using standIn = await startStandIn(engine.name, { config: { ...config, http_port: "none" } });
    const request = requestAt(`${standIn.url}?httpPort=${standIn.frontEnd.httpPort}`);
    expect(await engine.check(request)).toMatchObject({
      how: expect.stringContaining("shared-data"),
      freeDiskBytes: null,
    });
    await using run = await started(engine, request);
    expect(run.cluster.notes).toContainEqual(expect.stringContaining("shared-data"));
    const { session, table } = await run.load(source, { hash: ["id"], buckets: 1 });
    expect(await session.settle(signal)).toEqual([]);
    expect(await session.storage(table, signal)).toMatchObject({ bucketRows: [10] });
  });
});

describe("TLS", () => {
  function certificate(name) {
    const [key, cert] = ["key.pem", "cert.pem"].map((file) => join(tempFolder(), file));
    const subject = ["-subj", "/CN=stand-in", "-addext", `subjectAltName=${name}`];
    execFileSync(
      "openssl",
      ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert, ...subject],
      { stdio: "ignore" },
    );
    return { tls: { key: readFileSync(key), cert: readFileSync(cert) }, ca: `?ca=${encodeURIComponent(cert)}` };
  }
  const howOf = async (url) => (await starrocks.check(requestAt(url))).how;

  test("is used where the server has it, and an unknown certificate is refused", async () => {
    const { tls, ca } = certificate("IP:127.0.0.1");
    using standIn = await startStandIn("starrocks", { tls });
    const { seen } = standIn.frontEnd;
    expect(await refusal(starrocks, standIn.url)).toMatch(/self-signed.*\?ca=FILE/);
    expect(seen).toMatchObject({ secureLogins: 0, plainLogins: 0 });
    expect(await howOf(standIn.url + ca)).toMatch(/; TLS for SQL, but loads may/);
    expect(await howOf(`${standIn.url}?tls=unverified`)).toMatch(/unverified TLS/);
    expect(await refusal(starrocks, `${standIn.url}${ca}&tls=required`)).toMatch(/no HTTPS/);
    expect(seen).toMatchObject({ secureLogins: 3, plainLogins: 0 });
    expect(await howOf(`${standIn.url}?tls=off`)).toMatch(/no TLS/);
  });

  test("Doris' HTTPS is seen, although it lists the setting as experimental", async () => {
    const { tls, ca } = certificate("IP:127.0.0.1");
    using standIn = await startStandIn("doris", { tls, config: { experimental_enable_https: true, https_port: 8050 } });
    expect((await doris.check(requestAt(`${standIn.url}${ca}&tls=required`))).how).toMatch(/; TLS$/);
  });

  test.each(["DNS:elsewhere.example", "DNS:localhost"])(
    "a certificate for %s is refused, and so is a server without",
    async (name) => {
      const { tls, ca } = certificate(name);
      using elsewhere = await startStandIn("starrocks", { tls });
      expect(await refusal(starrocks, elsewhere.url + ca)).toMatch(/does not match/);
      expect(elsewhere.frontEnd.seen.secureLogins).toBe(0);
      using plain = await startStandIn("starrocks");
      expect(await refusal(starrocks, plain.url + ca)).toMatch(/offers no TLS/);
    },
  );
});
