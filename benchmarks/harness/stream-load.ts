import { fork } from "node:child_process";
import { once } from "node:events";
import { devNull } from "node:os";
import { median } from "../../src/analysis/statistics.ts";
import { LOOPBACK } from "../../src/cluster/ports.ts";
import { cacheFolder } from "../../src/common/cache.ts";
import { Duck } from "../../src/common/duckdb.ts";
import { formatBytes, plural } from "../../src/common/format.ts";
import type { TableFiles } from "../../src/common/table.ts";
import type { DatasetTable } from "../../src/dataset/dataset.ts";
import { retailDataset } from "../../src/dataset/retail-dataset.ts";
import { loadFiles } from "../../src/engines/mpp/load-files.ts";
import { prepareText } from "../../src/engines/mpp/load-text.ts";
import { streamLoad } from "../../src/engines/mpp/stream-load.ts";
import { type Cost, costOf, describeCost, judge, never, note, type Options, percent, seconds } from "./part.ts";

const TABLE = "store_sales";
const PAIRS = 4;

export async function measure({ small }: Options): Promise<void> {
  const dataset = retailDataset({ scale: small, seed: 42 }, cacheFolder());
  const { files } = (await dataset.materialize([TABLE], { signal: never, update() {} })).get(TABLE) as TableFiles;
  const { columns } = dataset.tables.find(({ name }) => name === TABLE) as DatasetTable;
  const names = columns.map(({ name }) => name);

  const sink = fork(new URL("sink.ts", import.meta.url));
  using _sink = { [Symbol.dispose]: () => void sink.kill() };
  const [port] = await once(sink, "message");
  const origin = `http://${LOOPBACK}:${port}`;
  const login = { host: LOOPBACK, port, user: "root", password: "" };

  let sendingMs = 0;
  const load = () =>
    loadFiles({ columns, names, files, cacheFolder: cacheFolder() }, never, async (text) => {
      const route = {
        next: async (path: string) => new URL(`${path}?rows=${text.rows}`, origin),
        reach: () => undefined,
      };
      const request = { ...text, database: "sink", table: TABLE, label: "sink", arrived: async () => true };
      sendingMs += (await costOf(() => streamLoad(route, login, request, never))).ms;
    });
  using duck = await Duck.open();
  const text = await prepareText(duck, columns, files, never);
  const discard = async () => {
    for (const batch of text.batches) await text.write(batch, devNull, never);
  };

  note(
    `${TABLE} at scale ${small}: our whole client side (reading the Parquet, the text file, HTTP) to a process that`,
  );
  note(`discards, against the same COPY to ${devNull}. The median of ${PAIRS} pairs in alternating order.`);
  const pairs: { ours: Cost; bare: Cost }[] = [];
  while (pairs.length < PAIRS) {
    sendingMs = 0;
    const pair =
      pairs.length % 2 === 0
        ? { ours: await costOf(load), bare: await costOf(discard) }
        : { bare: await costOf(discard), ours: await costOf(load) };
    pairs.push(pair);
    note(`ours ${describeCost(pair.ours)}, of which sending ${seconds(sendingMs)}; DuckDB ${describeCost(pair.bare)}`);
  }
  const bytes = Number(await (await fetch(origin)).text()) / PAIRS;
  const speed = (figure: keyof Cost) => median(pairs.map(({ ours, bare }) => bare[figure] / ours[figure]));
  note(`${formatBytes(bytes)} in ${plural(text.batches.length, "request")}. By CPU time: ${percent(speed("cpuMs"))}.`);
  judge(`Stream Load's client runs at ${percent(speed("ms"))} of DuckDB's speed`, "at least 80%", speed("ms") >= 0.8);
}
