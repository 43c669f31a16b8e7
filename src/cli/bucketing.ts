import { InputError } from "../common/errors.ts";
import { formatList } from "../common/format.ts";
import type { Bucketing } from "../engines/engine.ts";

/** The bucket hash and rule of the engine that `--engine` names. */
export async function bucketingOf(text: string): Promise<Bucketing & { engine: string }> {
  const { parseEngine } = await import("../engines/choose-engine.ts");
  const { ENGINES } = await import("../engines/registry.ts");
  const { name, bucketing } = parseEngine(text).engine;
  if (bucketing) return { ...bucketing, engine: name };
  const others = ENGINES.filter((engine) => engine.bucketing).map((engine) => engine.name);
  throw new InputError(
    `No bucket hash or rule is known for ${name}. Use --engine ${formatList(others, "disjunction")}.`,
  );
}
