import { spawnSync } from "node:child_process";
import {
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { beforeAll, expect, test } from "vitest";
import { GeneratorInputError, generate, MAX_SCALE } from "../../datagen/index.ts";
import { newFolder } from "./support.ts";

const SPEC = { scale: 0.001, seed: 1, tables: ["store_sales", "reason"] };
const run = (out, options?) => generate({ ...SPEC, out, ...options });

/** Every file under a folder, with its content. */
const snapshot = (out) =>
  Object.fromEntries(
    readdirSync(out, { recursive: true })
      .filter((path) => statSync(join(out, path)).isFile())
      .map((path) => [path, readFileSync(join(out, path), "base64")]),
  );

async function expectRefusal(promise, message) {
  await expect(promise).rejects.toThrow(GeneratorInputError);
  await expect(promise).rejects.toThrow(message);
}

let whole: Record<string, string>;
beforeAll(async () => {
  const out = newFolder();
  await run(out);
  whole = snapshot(out);
});

test("reuses whole tables and adds missing ones", async () => {
  const out = join(newFolder(), "it's [a] new földer");
  const first = await run(relative(".", out), { tables: ["reason"] });
  const { ino } = statSync(first.reason.files[0]);
  const progress = [];
  const second = await run(out, { onProgress: ({ table, done, total }) => progress.push(`${table} ${done}/${total}`) });
  expect(second.reason).toEqual({ ...first.reason, reused: true });
  expect([first.reason.reused, second.store_sales.reused]).toEqual([false, false]);
  expect(statSync(first.reason.files[0]).ino).toBe(ino);
  expect(progress).toEqual([1, 2, 3, 4].map((done) => `store_sales ${done}/4`));
  expect(snapshot(out)).toEqual(whole);
});

test.each([
  ["a missing file", (file) => rmSync(file)],
  ["a truncated file", (file) => truncateSync(file, 100)],
  [
    "one changed byte",
    (file) =>
      writeFileSync(
        file,
        readFileSync(file).map((byte, at) => (at === 500 ? ~byte : byte)),
      ),
  ],
  ["lost checksums", (_, out) => rmSync(join(out, "_checksums"), { recursive: true })],
])("repairs %s", async (_, damage) => {
  const out = newFolder();
  damage((await run(out)).store_sales.files[1], out);
  expect((await run(out)).store_sales.reused).toBe(false);
  expect(snapshot(out)).toEqual(whole);
});

test("an aborted generation leaves nothing", async () => {
  const [out, controller] = [newFolder(), new AbortController()];
  const aborted = run(out, { threads: 1, signal: controller.signal, onProgress: () => controller.abort() });
  await expect(aborted).rejects.toMatchObject({ name: "AbortError" });
  expect(readdirSync(out)).toEqual([]);
});

test("a killed generation shows no table, and the next one clears it away", async () => {
  const out = newFolder();
  const script = fileURLToPath(new URL("generate-until-killed.ts", import.meta.url));
  const killed = spawnSync(process.execPath, ["--import", "tsx", script, JSON.stringify({ ...SPEC, seed: 2, out })]);
  expect(killed.signal).toBe("SIGKILL");
  expect(readdirSync(out)).toEqual([expect.stringMatching(/^\.generating/)]);
  await run(out);
  expect(readdirSync(out).sort()).toEqual(["_checksums", "reason", "store_sales"]);
  expect(snapshot(out)).toEqual(whole);
});

test("another machine's unfinished work is kept until it has been idle for an hour", async () => {
  const out = newFolder();
  const staging = join(out, ".generating+v1-scale5-seed1.csv+elsewhere+1+abcdef");
  mkdirSync(staging);
  await expectRefusal(run(out), /Another process is writing a different dataset/);
  utimesSync(staging, new Date(), new Date(Date.now() - 3_700_000));
  await run(out);
  expect(readdirSync(out).sort()).toEqual(["_checksums", "reason", "store_sales"]);
});

test("generations of one dataset can run at once", async () => {
  const out = newFolder();
  const results = await Promise.all([run(out), run(out), run(out)]);
  expect(new Set(results.map(({ store_sales }) => store_sales.rows)).size).toBe(1);
  expect(snapshot(out)).toEqual(whole);
});

test("two different datasets started at once never mix", async () => {
  const out = newFolder();
  const results = await Promise.allSettled([run(out), run(out, { seed: 2 })]);
  expect(results.some(({ reason }) => reason instanceof GeneratorInputError)).toBe(true);
  expect(new Set(Object.keys(snapshot(out)).map((path) => /seed\d/.exec(path)[0])).size).toBeLessThan(2);
});

test.each([3, 5])("%d parts equal the whole, copied together or written into one folder", async (count) => {
  const [copied, shared] = [newFolder(), newFolder()];
  const parts = Array.from({ length: count }, (_, offset) => ({ index: offset + 1, count }));
  const files = [];
  for (const part of parts) {
    const out = newFolder();
    files.push(...Object.values(await run(out, { part })).flatMap((table) => table.files));
    cpSync(out, copied, { recursive: true });
  }
  await Promise.all(parts.map((part) => run(shared, { part })));
  expect(files).toHaveLength(5);
  expect([snapshot(copied), snapshot(shared)]).toEqual([whole, whole]);
  expect((await run(copied)).store_sales.reused).toBe(true);
});

test.each([{ seed: 2 }, { scale: 0.002 }, { skew: { item: 0.01 } }, { format: "csv" }, { seed: 2, tables: ["item"] }])(
  "refuses to add %j to a folder that holds another dataset",
  async (change) => {
    const out = newFolder();
    await run(out, { tables: ["reason"] });
    const before = snapshot(out);
    await expectRefusal(run(out, change), /holds a different dataset \(v\d+-scale0.001-seed1.parquet/);
    expect(snapshot(out)).toEqual(before);
  },
);

test("leaves the user's files alone, and refuses those that would be read as data", async () => {
  const out = newFolder();
  mkdirSync(join(out, "reason"));
  for (const path of ["notes.txt", "reason/notes.txt", "reason/mine.parquet"]) writeFileSync(join(out, path), "mine");
  const before = snapshot(out);
  await expectRefusal(run(out), /mine.parquet was not written by the generator/);
  expect(snapshot(out)).toEqual(before);
  rmSync(join(out, "reason/mine.parquet"));
  const notes = snapshot(out);
  await run(out);
  expect(snapshot(out)).toEqual({ ...whole, ...notes });
});

test.each([
  [{ part: { index: 0, count: 2 } }, /no part 0\/2/],
  [{ part: { index: 3, count: 2 } }, /I from 1 to N/],
  [{ tables: ["web_sales"] }, /no table "web_sales"/],
  [{ format: "orc" }, /parquet or csv/],
  [{ threads: 0 }, /0 threads/],
  [{ out: "" }, /Give a path/],
  [{ scale: MAX_SCALE, format: "csv" }, /needs about [\d,]+ MB, but .* free/],
])("refuses %j and writes nothing", async (options, message) => {
  const out = newFolder();
  // Should the refusal fail, this stops the largest scale from filling the disk.
  await expectRefusal(run(out, { ...options, onProgress: () => expect.unreachable() }), message);
  expect(readdirSync(out)).toEqual([]);
});

test("refuses a file in place of the folder", async () => {
  const file = join(newFolder(), "file");
  writeFileSync(file, "mine");
  await expectRefusal(run(file), /Cannot write the data to/);
  expect(readFileSync(file, "utf8")).toBe("mine");
});
