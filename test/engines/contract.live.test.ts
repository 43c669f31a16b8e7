import { describe } from "vitest";
import { parseEngine, requestFor } from "../../src/engines/choose-engine.ts";
import { tempFolder } from "../support/folders.ts";
import { engineContract } from "./contract.ts";

/** `NAME[@VERSION]`, separated by spaces or commas. Each runs from its official images. */
const wanted = (process.env.LAYOUTBENCH_LIVE_ENGINES || "starrocks doris").split(/[\s,]+/).filter(Boolean);

describe.each(wanted)("%s", (text) => {
  const { engine, version } = parseEngine(text);
  engineContract(
    engine,
    requestFor(engine, { cacheFolder: tempFolder(), env: process.env, containers: true }, version),
  );
});
