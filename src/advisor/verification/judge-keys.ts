import { type Circumstances, diagnose, tableOfScan } from "../../analysis/why-not/diagnose.ts";
import { formatList } from "../../common/format.ts";
import { type Operator, operatorsOf, type QueryFacts } from "../../engines/facts.ts";
import type { KeyVerdict, Recommendation, TracedQuery } from "../choice/choice.ts";
import { lookupValues } from "../movement/scan.ts";
import { type KeyUsage, keyUsageOf } from "./key-usage.ts";

export interface PlannedQuery {
  query: TracedQuery;
  /** Without operators when there is no readable plan; `gaps` then says why. */
  facts: QueryFacts;
}

type Judged = PlannedQuery & { name: string; usage: KeyUsage };

function whyUnused(table: string, judged: Judged[], circumstances: Circumstances): string {
  const [{ name, usage, facts }] = judged as [Judged];
  if (usage === "broadcast") return `In ${name}, the optimiser broadcasts ${table}, so its key is not used.`;
  const diagnosis = diagnose(facts, circumstances).find(
    ({ cause, text }) => cause !== "unknown" && text.split(":")[0]?.split(" ").includes(table),
  );
  if (diagnosis) return `In ${name}: ${diagnosis.text}`;
  return usage === "joined-by-broadcast"
    ? `In ${name}, the optimiser broadcasts the other side of the join, so ${table} needs no key.`
    : `No plan has a join, aggregate or window that reads ${table} without an exchange.`;
}

/** The rows that the optimiser expects of each join, with the tables under it. */
export function joinEstimates(
  { operators }: QueryFacts,
  tables: Circumstances["tables"],
): NonNullable<TracedQuery["engineJoins"]> {
  const byId = new Map(operators.map((operator) => [operator.id, operator]));
  function tablesUnder(operator: Operator | undefined): string[] {
    if (operator?.kind === "scan") return [tableOfScan(operator, tables)?.name ?? ""];
    return operator?.inputs.flatMap((id) => tablesUnder(byId.get(id))) ?? [];
  }
  return operatorsOf({ operators }, "join").flatMap((join) =>
    join.estimatedRows === undefined ? [] : { tables: tablesUnder(join), rows: join.estimatedRows },
  );
}

/** A key is unused only when every query that it was meant to help has a readable plan, and no plan uses it. */
export function judgeKey(
  { table, key, keyHelps: helps }: Pick<Recommendation, "table" | "key" | "keyHelps">,
  planned: readonly PlannedQuery[],
  circumstances: Circumstances,
): KeyVerdict {
  const isLookup = ({ movement }: TracedQuery) =>
    movement.scans.some((scan) => scan.table.name === table && lookupValues(scan, key, circumstances.rules));
  const judged = planned
    .filter(({ query }) => query.movement.reads.includes(table))
    .map((each) => ({
      ...each,
      name: each.query.pattern.name,
      usage: keyUsageOf(each.facts, table, circumstances.tables, isLookup(each.query)),
    }));
  const usedBy = judged.filter(({ usage }) => usage === "used").map(({ name }) => name);
  const verdict = (verdict: KeyVerdict["verdict"], reason: string | null) => ({
    table,
    columns: key,
    verdict,
    usedBy,
    reason,
  });
  if (usedBy.length > 0) return verdict("used", null);

  const helped = helps.flatMap((name) => judged.filter((each) => each.name === name));
  const unread = helped.find(({ usage }) => usage === "unknown");
  if (unread) {
    const gap = unread.facts.operators.length === 0 ? unread.facts.gaps.slice(0, 1) : [];
    return verdict("unknown", [`The plan of ${unread.name} does not show whether the key is used.`, ...gap].join(" "));
  }
  if (helps.length === 0) return verdict("unknown", "No saving relies on the planner using it.");
  if (helped.length < helps.length || helped.some(({ query }) => query.plan.target)) {
    return verdict("unknown", "It may help a write or a query on another catalog, and those are not planned.");
  }
  const empty = circumstances.tables.filter(
    ({ name, rows }) => rows === 0 && helped.some(({ query }) => query.movement.reads.includes(name)),
  );
  if (empty.length > 0) {
    return verdict(
      "unknown",
      `There are no rows in ${formatList(empty.map(({ name }) => name))}, so the plans say nothing.`,
    );
  }
  const reads = helped[0]?.query.movement.reads;
  const tables = circumstances.tables.filter(({ name }) => reads?.includes(name));
  return verdict("unused", whyUnused(table, helped, { ...circumstances, tables }));
}
