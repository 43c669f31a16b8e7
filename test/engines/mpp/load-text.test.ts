import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Duck } from "../../../src/common/duckdb.ts";
import { prepareText } from "../../../src/engines/mpp/load-text.ts";
import { tempFolder } from "../../support/folders.ts";
import { signal, sourceOf } from "./support.ts";

async function textOf(sources, batchBytes) {
  using duck = await Duck.open();
  const [{ columns }] = sources;
  const text = await prepareText(
    duck,
    columns,
    sources.flatMap(({ files }) => files),
    signal,
    batchBytes,
  );
  const file = join(tempFolder(), "rows.tsv");
  const bodies = [];
  for (const batch of text.batches) {
    await text.write(batch, file, signal);
    bodies.push(readFileSync(file, "utf8"));
  }
  return { ...text, bodies, header: text.columnsHeader(columns.map(({ name }) => name)) };
}

test("only a column with awkward text travels as hexadecimal", async () => {
  const source = await sourceOf(
    String.raw`FROM (VALUES ('it''s, #1', '\N', true), ('', '', false), (NULL, NULL, NULL)) t(plain, odd, flag)`,
  );
  const { header, bodies } = await textOf([source]);
  expect(header).toBe("`layoutbench_row`,`plain`,`layoutbench_hex1`,`flag`,`odd`=unhex(`layoutbench_hex1`)");
  expect(bodies).toEqual(["0\tit's, #1\t5C4E\t1\n1\t\t\t0\n2\t\\N\t\\N\t\\N\n"]);
});

test("small files share a request, a large one is sliced, and every row comes once and in order", async () => {
  const ranges = [
    [0, 30],
    [30, 30],
    [30, 70],
    [70, 320],
    [320, 330],
  ];
  const sources = await Promise.all(
    ranges.map(([from, to]) => sourceOf(`SELECT range AS n FROM range(${from}, ${to})`)),
  );
  const { batches, bodies } = await textOf(sources, 2000);
  expect(batches.map(({ rows }) => rows)).toEqual([70, 100, 100, 50, 10]);
  expect(bodies.map((body) => body.split("\n").length - 1)).toEqual([70, 100, 100, 50, 10]);
  expect(bodies.join("")).toBe(Array.from({ length: 330 }, (_, n) => `${n}\t${n}\n`).join(""));
});
