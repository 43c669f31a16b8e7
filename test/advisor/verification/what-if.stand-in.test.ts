import { join } from "node:path";
import { expect, test } from "vitest";
import { adviceScenario } from "../../../src/advisor/verification/advice-scenario.ts";
import { withOptimiser } from "../../../src/advisor/verification/what-if.ts";
import { serverAccess } from "../../../src/cli/server-access.ts";
import { chooseTargets } from "../../../src/engines/choose-engine.ts";
import { startStandIn } from "../../stand-ins/cluster.ts";
import { cli, readResults, testCache } from "../../support/cli.ts";
import { tempFolder } from "../../support/folders.ts";
import { choiceOf, dataset, recommend, tables, traced, whatIfRequest, writeScenario } from "./support.ts";

const queries = [
  traced("reasons", "SELECT count(*) FROM store_returns JOIN reason ON sr_reason_sk = r_reason_sk"),
  traced("foreign", "SELECT s_store_sk FROM store; DROP TABLE store"),
];
const keys = (more) => [
  recommend("store_returns", ["sr_reason_sk"], ["reasons"], { buckets: 3, ...more }),
  recommend("reason", ["r_reason_sk"], ["reasons"], { buckets: 3, ...more }),
];

test("what-if runs no query, and leaves nothing", async () => {
  using standIn = await startStandIn("doris");
  const { catalog, seen } = standIn.frontEnd;
  const { targets } = await chooseTargets({ names: [], urls: [standIn.url] }, { cacheFolder: testCache, env: {} });
  await withOptimiser(whatIfRequest(targets[0], queries), async (ask) => {
    const verdicts = async (advice) => (await ask(choiceOf(queries, advice))).keys.map(({ verdict }) => verdict);
    expect(await verdicts(keys({ colocate: "g" }))).toEqual(["used", "used"]);
    const unplanned = recommend("store", ["s_store_sk"], ["foreign"]);
    // Outside a group, Doris broadcasts the small table.
    expect(await verdicts([...keys(), unplanned])).toEqual(["unused", "unused", "unknown"]);
  });
  expect([catalog.databases.size, seen.profiledQueries]).toEqual([0, 0]);

  const choice = choiceOf(queries, keys({ colocate: "g" }));
  const path = writeScenario(adviceScenario({ choice, queries, tables, dataset, engine: targets[0].engine }));
  const out = join(tempFolder(), "run");
  const args = ["run", path, "--scale", "0.01", "--url", standIn.url, "--yes", "--rounds", "0", "--out", out];
  const { code, stderr } = await cli(args);
  expect([code, seen.profiledQueries], stderr).toEqual([0, 2]);
  expect(readResults(out).map((row) => [row.joins, row.broadcast_bytes > 0])).toEqual([
    ["broadcast", true],
    ["colocate", false],
  ]);
});

test("tables on the cluster are copied once for all questions, and only read", async () => {
  using standIn = await startStandIn("doris");
  const { catalog, statements } = standIn.frontEnd;
  await catalog.createDatabase("big");
  await catalog.duck("CREATE TABLE big.reason AS SELECT i AS r_reason_sk FROM range(50) t(i)");
  const { targets } = await chooseTargets({ names: [], urls: [standIn.url] }, { cacheFolder: testCache, env: {} });
  const asked = [traced("q", "SELECT r_reason_sk, count(*) FROM reason GROUP BY r_reason_sk")];
  const request = whatIfRequest(targets[0], asked);
  {
    using access = serverAccess({ env: {}, signal: request.signal }, { names: [], urls: [standIn.url] });
    const onCluster = {
      ...request,
      tables: [{ name: "reason", current: { replicas: 1 } }],
      dataset: { tables: { reason: "big.reason" } },
      options: { ...request.options, server: { open: access.open, mayScan: false } },
    };
    const choice = choiceOf(asked, [recommend("reason", ["r_reason_sk"], ["q"], { buckets: 3 })]);
    await withOptimiser(onCluster, async (ask) => {
      await ask(choice);
      expect((await ask(choice)).keys).toMatchObject([{ verdict: "used", usedBy: ["q"] }]);
    });
  }
  expect([...catalog.databases.keys()]).toEqual(["big"]);
  expect(statements.filter((sql) => /^(INSERT|ALTER|DROP|CREATE).*`big`/s.test(sql))).toEqual([
    expect.stringMatching(/^INSERT INTO .*FROM `big`.`reason`/s),
  ]);
});
