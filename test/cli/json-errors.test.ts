import { expect, test } from "vitest";
import { createProgram } from "../../src/cli/program.ts";
import { cli } from "../support/cli.ts";

const COMMANDS = createProgram({}).commands.map((command) => command.name());

test.each([
  ...COMMANDS.map((name) => [[name, "--no-such-option"], /unknown option|required option/]),
  [["rnu"], /unknown command/],
  [["run", "--scale", "big"], /Give a number above 0/],
  [["run", "nothing"], /neither a shipped scenario nor a file/],
  [["compare", "no\u001bne", "other"], /does not exist/],
])("%j with --json prints the error as JSON, and as text on standard error", async (args, message) => {
  const { code, stdout, stderr } = await cli([...args, "--json"]);
  expect(JSON.parse(stdout)).toEqual({
    error: { kind: "input", message: expect.stringMatching(message), exitCode: 2 },
  });
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
});

test("an interruption is JSON too", async () => {
  const { code, stdout } = await cli(["inspect", "package.json", "--json"], { signal: AbortSignal.abort() });
  expect([code, JSON.parse(stdout).error]).toEqual([
    130,
    { kind: "interrupted", message: "Interrupted.", exitCode: 130 },
  ]);
});

test("a file that is named --json asks for no JSON", async () => {
  expect(await cli(["inspect", "--", "--json"])).toMatchObject({ code: 2, stdout: "" });
});
