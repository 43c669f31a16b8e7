import { median, medianInterval } from "../../src/analysis/statistics.ts";
import { messageOf } from "../../src/common/errors.ts";
import type { Row } from "../../src/common/table.ts";
import type { Client } from "../../src/engines/engine.ts";
import type { TimedCell } from "../../src/record/measurement.ts";
import { attempt, type Timing, type Trial } from "../../src/run/rounds.ts";
import { type BareCall, PAIRINGS } from "./drivers.ts";
import { judge, never, note, type Options, percent } from "./part.ts";

const ROWS = 100;
const VALUES = Array.from({ length: ROWS }, (_, row) => `(${row}, 'item ${row}', ${row}.25)`);
/** It reads no table, so that the engine's own scatter hides little. */
const SQL = `WITH t (id, label, price) AS (VALUES ${VALUES.join(", ")}) SELECT * FROM t`;
const WARMING_SHARE = 0.3;
const FEWEST_PAIRS = 20;
const MOST_PAIRS = 1000;

const TIMING: Timing = {
  method: { rounds: 1, warmupRounds: 0, concurrency: null, interleaved: false, seed: 0, timeoutMs: 60_000 },
  save() {},
};

async function timeOurs(client: Client) {
  const trial: Trial<Row[]> = {
    cell: {} as TimedCell,
    signal: never,
    call: (signal) => client.query(SQL, signal),
    check: (rows) => (rows.length === ROWS ? undefined : `${rows.length} rows came back.`),
    scrub: String,
  };
  const started = performance.now();
  const recorded = await attempt(trial, TIMING);
  const whole = performance.now() - started;
  await client.idle?.();
  if (recorded === undefined) throw new Error(String(trial.cell.reason));
  return { recorded, whole };
}

async function timeBare(call: BareCall) {
  const started = performance.now();
  const { rows, close } = await call(SQL);
  const bare = performance.now() - started;
  await close?.();
  if (rows !== ROWS) throw new Error(`The bare call gave ${rows} rows.`);
  return { bare };
}

/** As in a run, the call that counts follows one of its own kind, and so pays for whatever that one left to do. */
async function secondOf<T>(call: () => Promise<T>): Promise<T> {
  await call();
  return call();
}

async function takePairs(client: Client, call: BareCall, forMs: number) {
  const [ours, bare] = [() => secondOf(() => timeOurs(client)), () => secondOf(() => timeBare(call))];
  const pairs = [];
  const end = performance.now() + forMs;
  while (pairs.length < FEWEST_PAIRS || (pairs.length < MOST_PAIRS && performance.now() < end)) {
    pairs.push(pairs.length % 2 ? { ...(await ours()), ...(await bare()) } : { ...(await bare()), ...(await ours()) });
  }
  return pairs;
}

export async function measure({ engine, seconds }: Options): Promise<void> {
  note(`A query of ${ROWS} constant rows, as a sample and through the bare driver, in pairs of alternating order.`);
  note("The figure is the median difference, with its 95% interval.");
  for (const name of engine ? [engine] : Object.keys(PAIRINGS)) {
    const pairing = PAIRINGS[name];
    if (!pairing) throw new Error(`Give --engine one of ${Object.keys(PAIRINGS).join(", ")}.`);
    await pairing(async (client, call) => {
      await takePairs(client, call, WARMING_SHARE * seconds * 1000);
      const pairs = await takePairs(client, call, seconds * 1000);
      const bareMs = median(pairs.map(({ bare }) => bare));
      const added = (figure: "recorded" | "whole") => {
        const differences = pairs.map((pair) => pair[figure] - pair.bare);
        const [ms, interval] = [median(differences), medianInterval(differences)];
        return { ms, text: `${ms.toFixed(2)} ms (${interval?.low.toFixed(2)} to ${interval?.high.toFixed(2)})` };
      };
      const { ms, text } = added("recorded");
      const figure = `${name}: a sample adds ${text}, ${percent(ms / bareMs)} of ${bareMs.toFixed(2)} ms`;
      judge(figure, "under 1 ms or 1%", ms < Math.max(1, bareMs / 100));
      note(`${pairs.length} pairs. With the timeout and tinybench's work outside the clock: ${added("whole").text}.`);
    }).catch((error) => judge(`${name}: not measured. ${messageOf(error)}`, "under 1 ms or 1%", false));
  }
}
