import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { orShippedExample } from "../../src/cli/examples.ts";
import { createProgram } from "../../src/cli/program.ts";
import { cli } from "../support/cli.ts";
import { COMMANDS, exampleOf } from "./support.ts";

test.each([...COMMANDS, "layoutbench"])("the help of %s has an example that the command accepts", async (name) => {
  const example = exampleOf(name);
  const program = createProgram({ stderr: { write() {} } });
  const reached = [];
  for (const command of program.commands) command.action(() => void reached.push(command.name()));
  await program.parseAsync(example, { from: "user" });
  expect(reached).toEqual([name === "layoutbench" ? "run" : name]);
  expect(example.filter((word) => word.startsWith("examples/") && !existsSync(word))).toEqual([]);
});

test.each([
  [["run", "--scael", "2"], /Did you mean --scale\?\)\nSee layoutbench run --help\.\n$/],
  [["skew"], /--key.*\nSee layoutbench skew --help\.\n$/],
  [["rnu"], /Did you mean run\?\)\nSee layoutbench --help\.\n$/],
])("a mistake in %j points to the help", async (args, message) => {
  expect(await cli(args)).toEqual({ code: 2, stdout: "", stderr: expect.stringMatching(message) });
});

test.each(["examples/shop", "examples/none", "scenarios/skew.yaml"])("%s stays the user's own path", (path) => {
  expect(orShippedExample(path)).toBe(path);
});
