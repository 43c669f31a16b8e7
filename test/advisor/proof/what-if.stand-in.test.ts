import { join } from "node:path";
import { expect, test } from "vitest";
import { adviceScenario } from "../../../src/advisor/proof/advice-scenario.ts";
import { whatIf } from "../../../src/advisor/proof/what-if.ts";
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
  recommend("store_returns", ["sr_reason_sk"], ["reasons"], more),
  recommend("reason", ["r_reason_sk"], ["reasons"], more),
];

test.concurrent.each(["starrocks", "doris"])("what-if on %s runs no query, and leaves nothing", async (engine) => {
  using standIn = await startStandIn(engine);
  const { catalog, seen } = standIn.frontEnd;
  const { targets } = await chooseTargets({ names: [], urls: [standIn.url] }, { cacheFolder: testCache, env: {} });
  {
    await using trial = whatIf(whatIfRequest(targets[0], queries));
    const verdicts = async (advice) => (await trial.ask(choiceOf(queries, advice))).keys.map(({ verdict }) => verdict);
    expect(await verdicts(keys({ colocate: "g" }))).toEqual(["used", "used"]);
    const unplanned = recommend("store", ["s_store_sk"], ["foreign"]);
    expect(await verdicts([...keys(), unplanned])).toEqual(["used", "unused", "unknown"]);
  }
  expect([catalog.databases.size, seen.profiledQueries]).toEqual([0, 0]);

  const choice = choiceOf(queries, keys({ colocate: "g" }));
  const path = writeScenario(adviceScenario({ choice, queries, tables, dataset, engine: targets[0].engine }));
  const out = join(tempFolder(), "run");
  const args = ["run", path, "--scale", "0.01", "--url", standIn.url, "--yes", "--rounds", "0", "--out", out];
  const { code, stderr } = await cli(args);
  expect([code, seen.profiledQueries], stderr).toEqual([0, 2]);
  expect(readResults(out).map((row) => [row.shuffle_bytes > 0, row.broadcast_bytes])).toEqual([
    [true, "0"],
    [false, "0"],
  ]);
});
