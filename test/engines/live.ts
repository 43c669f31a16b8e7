import { parseEngine, requestFor } from "../../src/engines/choose-engine.ts";
import { tempFolder } from "../support/folders.ts";

const listIn = (text) => text?.split(/[\s,]+/).filter(Boolean);

/** The engines of `npm run test:live`: in containers, from the official images unless others are named, or at a URL. */
export function liveEngines({ env } = process) {
  return listIn(env.LAYOUTBENCH_LIVE_ENGINES || "starrocks doris").map((title) => {
    const { engine, version } = parseEngine(title);
    const where = env.LAYOUTBENCH_LIVE_URL
      ? { url: env.LAYOUTBENCH_LIVE_URL }
      : { containers: true, images: listIn(env.LAYOUTBENCH_LIVE_IMAGES) };
    return { title, engine, request: requestFor(engine, { cacheFolder: tempFolder(), env, ...where }, version) };
  });
}
