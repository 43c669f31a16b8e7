import { InputError } from "../common/errors.ts";
import type { Engine } from "../engines/engine.ts";
import { type Scenario, sqlFor } from "../scenario/scenario.ts";
import { whyRefused } from "../sql/read-only.ts";

/** Throws if the engine would be sent a query that it refuses. Loading a scenario checks only what all engines refuse. */
export function refuseQueries({ queries, layouts }: Scenario, engine: Engine): void {
  const problems = queries.flatMap((query) => {
    const texts = new Set(layouts.map((layout) => sqlFor(query, engine, layout.name)));
    const cause = [...texts].map((sql) => whyRefused(sql, engine.dialect)).find(Boolean);
    return cause ? `Query "${query.name}" is not read-only on ${engine.name}: ${cause}. Remove that part.` : [];
  });
  if (problems.length > 0) throw new InputError(problems.join("\n"));
}
