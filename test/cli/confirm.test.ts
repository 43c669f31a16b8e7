import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { confirm } from "../../src/cli/confirm.ts";
import { cli } from "../support/cli.ts";

const typing = (text, isTTY = true) => ({
  stdin: Object.assign(Readable.from([text]), { isTTY }),
  stderr: { write() {} },
  signal: new AbortController().signal,
});

test.each(["y\n", " YES \r\n"])("%j agrees", async (text) => {
  await expect(confirm(typing(text), "Go?")).resolves.toBeUndefined();
});

test.each(["\n", "no\n", "yes please not\n", ""])("%j does not", async (text) => {
  await expect(confirm(typing(text), "Go?")).rejects.toThrow("Nothing was changed.");
});

test("a script must say --yes", async () => {
  await expect(confirm(typing("y\n", false), "Go?")).rejects.toThrow("Add --yes");
  await expect(confirm(typing("", false), "Go?", true)).resolves.toBeUndefined();
});

test.each([
  [["--url", "mysql://u:secret@127.0.0.1:1"], "does not say which engine"],
  [["--url", "spark://127.0.0.1:1", "--nodes", "3"], "Remove them."],
  [["--engine", "spark,fs.s3a.access.key=secret"], "looks like a credential"],
  [["--resource-group", "g"], "Add --url"],
  [["--engine", "duckdb", "--keep"], "not as a server"],
])("run %j is refused", async (args, message) => {
  const { code, stderr } = await cli(["run", ...args]);
  expect([code, stderr.includes("secret")]).toEqual([2, false]);
  expect(stderr).toContain(message);
});
