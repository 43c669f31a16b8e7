import { spawnSync } from "node:child_process";
import { chownSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { dbms as mariadb } from "../../src/engines/mariadb/dbms.ts";
import { dbms as postgres } from "../../src/engines/postgres/server/dbms.ts";
import { startServers } from "../../src/engines/row-servers/server-set.ts";
import { holdings, localRequest, newContext } from "../engines/row-servers/support.ts";
import { startStandIn } from "../stand-ins/cluster.ts";
import { cli, readResults } from "../support/cli.ts";
import { BINARY, SCENARIO, totalAfter, until, workplace } from "./engine-support.ts";

// Most of their time is spent waiting.
vi.setConfig({ maxConcurrency: 6 });

const RUN = ["run", "s.yaml", "--out", "run"];
const ON_POSTGRES = [...RUN, "--engine", "postgres"];
const ENDLESS = ["--rounds", "500"];
const AFTER_TWO_ROUNDS = { holdAt: [2] };
/** Far more than a healthy query takes on a busy machine. */
const TIMEOUT = ["--timeout", "5"];

const signalAll = (pids, signal) => {
  for (const pid of pids) process.kill(Number(pid), signal);
};
const nothingLeft = (held) => until("the servers to be gone", () => held.left().length === 0);

/** Does `harm` to a run's servers at its next hold. */
function harming(place, run, harm) {
  return run.whileHeld(() => {
    const held = holdings(place.cacheFolder);
    harm(held);
    return held;
  });
}

function expectRoundsKept(place) {
  const results = readResults(place.out).map(({ status, rounds }) => [status, rounds >= 2]);
  expect(results).toEqual(Array(place.record().cells.length).fill(["ok", true]));
  expect(place.workFolders()).toEqual([]);
}

/** One child is not the engine's, but the shell that watches for our end. */
function freeze({ servers, children }) {
  const own = children.filter((pid) => readFileSync(`/proc/${pid}/comm`, "utf8") !== "sh\n");
  signalAll([...servers, ...own], "SIGSTOP");
}

test.concurrent("a frozen engine, on which even the cancel hangs, is the engine's failure", async (context) => {
  const place = workplace(context);
  const run = place.start([...ON_POSTGRES, ...ENDLESS, ...TIMEOUT], AFTER_TWO_ROUNDS);
  const held = await harming(place, run, freeze);
  const { code, text } = await run.ended;
  expect([code, text]).toEqual([
    1,
    expect.stringMatching(/To continue: .*The engine failed: It has stopped answering/s),
  ]);
  expectRoundsKept(place);
  await nothingLeft(held);
});

test.concurrent("a second Ctrl-C quits at once, and even frozen servers end", async (context) => {
  const place = workplace(context);
  const run = place.start([...ON_POSTGRES, ...ENDLESS], { holdAt: [2, "Press Ctrl-C again"] });
  const held = await harming(place, run, (servers) => {
    freeze(servers);
    run.kill("SIGINT");
  });
  await run.whileHeld(async () => {
    // A signal within half a second counts as the same press.
    await sleep(700);
    run.kill("SIGINT");
  });
  expect(await run.ended).toEqual({ code: 130, text: expect.stringContaining("layoutbench clean") });
  expect(place.rounds()).toBeGreaterThan(1);
  await nothingLeft(held);
});

test.concurrent("after kill -9, clean removes what is left; resumes outlive a lost shard and keep every round", async (context) => {
  const place = workplace(context);
  const killed = place.start([...ON_POSTGRES, "--nodes", "2", "--rounds", "50"], AFTER_TWO_ROUNDS);
  const first = await harming(place, killed, () => killed.kill("SIGKILL"));
  expect((await killed.ended).code).toBe("SIGKILL");
  await nothingLeft(first);
  const finished = () => place.samples().map((samples) => samples.slice(0, place.rounds()));
  const beforeKill = finished();

  expect(place.workFolders()).not.toEqual([]);
  const env = { ...localRequest().env, LAYOUTBENCH_CACHE: place.cacheFolder };
  expect(await cli(["clean"], { env })).toMatchObject({ code: 0, stdout: expect.stringContaining("Removed") });
  expect(place.workFolders()).toEqual([]);

  const resume = ["run", "s.yaml", "--resume", "run"];
  const resumed = place.start(resume, { holdAt: [beforeKill[0].length + 1] });
  // As when the system is out of memory: the query fails before the shard is seen to end.
  const second = await harming(place, resumed, ({ servers: [, , shard] }) =>
    signalAll(readFileSync(`/proc/${shard}/task/${shard}/children`, "utf8").match(/\d+/g).slice(-1), "SIGKILL"),
  );
  expect(await resumed.ended).toEqual({
    code: 1,
    text: expect.stringContaining("The engine failed: PostgreSQL shard 2"),
  });
  expectRoundsKept(place);
  await nothingLeft(second);
  const beforeLoss = finished();

  const { code, text } = await place.start(resume).ended;
  expect([code, place.rounds()], text).toEqual([0, 50]);
  for (const earlier of [beforeKill, beforeLoss]) {
    expect(place.samples().map((samples) => samples.slice(0, earlier[0].length))).toEqual(earlier);
  }
});

test.concurrent("an engine that is killed while loading fails, and no layout is blamed", async (context) => {
  const place = workplace(context);
  const run = place.start(ON_POSTGRES, { holdAt: ["Load 2 layouts"] });
  const held = await harming(place, run, ({ servers }) => signalAll(servers, "SIGKILL"));
  const { code, text } = await run.ended;
  expect([code, text]).toEqual([1, expect.stringMatching(/To continue: .*PostgreSQL.* was ended by SIGKILL/s)]);
  expect([place.record().cells.map(({ status }) => status), place.workFolders()]).toEqual([[null, null], []]);
  await nothingLeft(held);
});

test.concurrent.for([
  ["SIGINT", "postgres"],
  ["SIGTERM", "duckdb"],
  ["SIGHUP", "duckdb"],
])("%s stops a run on %s in good order", async ([signal, engine], context) => {
  const place = workplace(context);
  const run = place.start([...RUN, "--engine", engine, ...ENDLESS], AFTER_TWO_ROUNDS);
  const held = await harming(place, run, () => run.kill(signal));
  const { code, text } = await run.ended;
  expect([code, text]).toEqual([130, expect.stringMatching(/Stopping.*To continue: .*was interrupted/s)]);
  expectRoundsKept(place);
  expect(held.left()).toEqual([]);
});

test.concurrent("a query that hangs is cancelled, and costs only its own cell", async (context) => {
  const queries = { total: { sql: totalAfter(0), variants: [{ layout: "plain", sql: totalAfter("pg_sleep(600)") }] } };
  const place = workplace(context, { ...SCENARIO, queries });
  const { code, text } = await place.start([...ON_POSTGRES, "--rounds", "2", ...TIMEOUT]).ended;
  expect([code, text]).toEqual([1, expect.stringContaining("No answer within 5 s; raise --timeout")]);
  expect(place.record()).toMatchObject({ state: "complete", cells: [{ status: "timeout" }, { status: "ok" }] });
});

test.concurrent("an ordinary user's whole run on DuckDB and PostgreSQL", async (context) => {
  const place = workplace(context);
  const user = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;
  if (user) for (const folder of [place.folder, place.cacheFolder]) chownSync(folder, user.uid, user.gid);
  let binary = BINARY;
  if (spawnSync("test", ["-r", BINARY], user).status !== 0) {
    // The checkout is in a folder of root's alone. Other tests write to the caches in it meanwhile.
    const filter = (path) => !/node_modules\/\.(cache|vite)/.test(path);
    for (const part of ["bin", "datagen", "node_modules", "package.json", "src"]) {
      await cp(join(BINARY, "../..", part), join(place.folder, "copy", part), { recursive: true, filter });
    }
    binary = join(place.folder, "copy/bin/layoutbench.js");
  }
  const options = { ...user, binary, env: { HOME: place.folder } };
  const { code, text } = await place.start([...ON_POSTGRES, "--engine", "duckdb", "--rounds", "2"], options).ended;
  expect(code, text).toBe(0);
  expect(place.record().cells).toHaveLength(4);
  expectRoundsKept(place);
});

async function serverWithPassword(engine, { onTestFinished }) {
  const product = { postgres, mariadb }[engine];
  if (!product) {
    const standIn = await startStandIn(engine, { nodes: 1, users: { ann: "right" } });
    onTestFinished(() => standIn[Symbol.dispose]());
    return standIn.url;
  }
  const set = await startServers(product, localRequest(), newContext());
  onTestFinished(() => set.stop());
  const { user, port } = set.coordinator.peer;
  return `${engine}://${user}@127.0.0.1:${port}`;
}

test.concurrent.for(["postgres", "mariadb", "starrocks", "doris"])(
  "a wrong password for %s is named as such, and never repeated",
  async (engine, context) => {
    const url = await serverWithPassword(engine, context);
    const place = workplace(context);
    const env = { LAYOUTBENCH_PASSWORD: "hunter2#wrong", LAYOUTBENCH_DEBUG: "1" };
    const workload = join(place.folder, "q.sql");
    writeFileSync(workload, totalAfter(0));
    const [main, ...others] = [
      ...(engine === "mariadb"
        ? []
        : [
            ["run", join(place.folder, "s.yaml")],
            ["advise", workload, "--nodes", "2"],
          ]),
      ...(engine === "mariadb" || engine === "postgres" ? [["extract"]] : []),
    ].map((command) => [...command, "--out", place.out, "--yes", "--url"]);

    const expectRefusal = ({ code, text, stdout, stderr }, message) => {
      const said = text ?? stdout + stderr;
      expect([code, said, existsSync(place.out)]).toEqual([2, expect.stringContaining(message), false]);
      expect(said).not.toContain("hunter2");
    };
    const refused = "refused the user or the password";
    expectRefusal(await place.start([...main, url], { env }).ended, refused);
    for (const command of [...others, ["clean", "--url"]])
      expectRefusal(await cli([...command, url], { env }), refused);
    expectRefusal(await cli([...main, url.replace("@", ":hunter2@")], { env }), "holds a password");
  },
);
