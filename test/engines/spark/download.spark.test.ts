import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sparkHome } from "../../../src/engines/spark/install.ts";
import { findPrerequisites } from "../../../src/engines/spark/prerequisites.ts";
import { tempFolder } from "../../support/folders.ts";
import { context, request } from "./harness.ts";

test("a download with the real conda client stores nothing in the home folder", async () => {
  const [home, cacheFolder] = [tempFolder(), tempFolder()];
  const asked = request({ cacheFolder, env: { ...process.env, HOME: home, SPARK_HOME: undefined } });
  const { source } = await findPrerequisites(asked);
  expect(await sparkHome(source, asked, context())).toContain(cacheFolder);
  // conda makes its list of environments, and leaves it empty.
  const stored = readdirSync(home, { recursive: true }).filter((path) => {
    const stats = statSync(join(home, path));
    return stats.isFile() && stats.size > 0;
  });
  expect(stored).toEqual([]);
});
