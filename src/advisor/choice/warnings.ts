import { RULES } from "../../buckets/bucket-count.ts";
import { formatBytes, formatList, formatWhole, plural } from "../../common/format.ts";
import { sumOf, unique } from "../../common/lists.ts";
import { bytesOf, type Exchange, type Placement } from "../movement/movement.ts";
import { exchangeWork, msOf } from "../movement/time.ts";
import type { KnownTable } from "../tables/tables.ts";
import type { Choice, Forecast } from "./choice.ts";
import { countBuckets } from "./colocation-groups.ts";
import { type ChoiceContext, keyText } from "./context.ts";
import { placementsUnder } from "./forecast.ts";
import { checkSkew, checkStatistics, measureSkew } from "./key-checks.ts";
import type { Picks } from "./options.ts";
import { tabletBytes } from "./storage.ts";

type Fault = Pick<Choice["warnings"][number], "kind" | "text">;

/** Tiny tablets matter only in numbers: this many for each node. */
const MANY_TABLETS = 10;

function sizeFaults(table: KnownTable, placement: Placement, { engine, cluster }: ChoiceContext): Fault[] {
  const { sizes, sharesBuckets } = RULES[engine.bucketing.rule];
  const { buckets, partitions } = placement;
  const [bytes, count] = [tabletBytes(table, placement), buckets * partitions.count];
  const size = `${table.name} has ${formatWhole(count)} ${sizes.unit}${count === 1 ? "" : "s"} of about ${formatBytes(bytes)}, and the guidance is ${sizes.advised}.`;
  const [workers, worker] = sharesBuckets ? [cluster.nodes, "node"] : [cluster.cores, "core"];
  const scope = partitions.count > 1 ? "a scan of one partition" : "a scan";
  const faults: (Fault | false)[] = [
    bytes > sizes.tooLarge && { kind: "large-tablets", text: size },
    bytes < sizes.tooSmall && count > MANY_TABLETS * workers && { kind: "small-tablets", text: size },
    buckets < workers &&
      bytes >= 10 * sizes.tooSmall && {
        kind: "idle-nodes",
        text: `${table.name} has ${plural(buckets, "bucket")}, so ${scope} leaves ${workers - buckets} of ${plural(workers, worker)} idle.`,
      },
  ];
  return faults.filter((fault) => fault !== false);
}

async function skewFault(table: KnownTable, { key, buckets }: Placement, context: ChoiceContext): Promise<Fault[]> {
  const largest = Math.max(...context.used.map(({ storedBytes }) => storedBytes));
  // No query waits for a small table, however skewed it is.
  if (key.length === 0 || buckets === 1 || table.storedBytes < largest / 100) return [];
  const quick = await checkStatistics({ table, key }, buckets, context);
  const skew = quick ? null : await measureSkew({ table, key }, buckets, context);
  const rejection = skew ? await checkSkew({ table, key }, skew, context) : quick;
  if (!rejection || rejection.cause === "engine") return [];
  return [
    {
      kind: "skew",
      text: `The current key of ${table.name}, ${keyText(key)}, may fill its buckets unevenly. ${rejection.reason}`,
    },
  ];
}

/** What is wrong with today's tables whatever the workload, and whether the advice ends it. */
export async function tableWarnings(picks: Picks, context: ChoiceContext): Promise<Choice["warnings"]> {
  const warnings: Choice["warnings"] = [];
  for (const table of context.used.filter(({ fixed }) => !fixed)) {
    const today = context.today(table.name) as Placement;
    const advised = picks.get(table.name)?.placement;
    // A count that was left to the engine is not known.
    const ofSize = typeof table.current.buckets === "number" ? sizeFaults(table, today, context) : [];
    for (const { kind, text } of [...ofSize, ...(await skewFault(table, today, context))]) {
      const remains = (placement: Placement) =>
        kind === "skew"
          ? `${placement.key}` === `${today.key}`
          : sizeFaults(table, placement, context).some((each) => each.kind === kind);
      const fixed = advised !== undefined && !remains(advised);
      const remedy = kind === "skew" ? "" : ` ${countBuckets([table], context).whyBuckets}`;
      warnings.push({
        table: table.name,
        kind,
        fixed,
        text: `${text}${fixed ? " The advised layout fixes this." : remedy}`,
      });
    }
  }
  return warnings;
}

/** The pairs of tables that join without an exchange today and would not under the advice. */
export function brokenColocations(
  picks: Picks,
  forecasts: Forecast[],
  context: ChoiceContext,
): Choice["brokenColocations"] {
  const { today, rules, cluster, tables } = context;
  const advised = placementsUnder(picks, context);
  const together = (a?: Placement, b?: Placement) =>
    rules.groupForJoins
      ? a?.group != null && a.group === b?.group
      : Boolean(a?.key.length && b?.key.length && a.buckets === b.buckets);
  return [...picks.keys()].flatMap((table) => {
    const parted = tables.list
      .map(({ name }) => name)
      .filter((other) => other !== table && together(today(table), today(other)))
      .filter(
        (other) =>
          !together(advised(table), advised(other)) ||
          (!rules.groupForJoins && `${advised(table)?.key}` !== `${today(table)?.key}`),
      )
      // A pair of which both change is listed once.
      .filter((other) => !picks.has(other) || other > table);
    return parted.flatMap((other) => {
      const joining = (exchanges: Exchange[]) =>
        exchanges.filter(({ from, to }) =>
          [table, other].every((name) => [...from, ...to].some((key) => key.table === name)),
        );
      const ms = (exchanges: Exchange[]) =>
        msOf(
          exchanges.map((each) => exchangeWork(each, cluster)),
          rules.rates,
        );
      const losing = forecasts.filter(({ before, after }) => joining(before).length < joining(after).length);
      const added = (figure: (exchanges: Exchange[]) => number) =>
        sumOf(losing, ({ runs, before, after }) => runs * (figure(joining(after)) - figure(joining(before))));
      // Without groups, equal bucket counts may be chance, and only a join shows that they were meant.
      if (!rules.groupForJoins && losing.length === 0) return [];
      return {
        tables: [table, other],
        addedMs: added(ms),
        addedBytes: added(bytesOf),
        queries: losing.map(({ name }) => name),
      };
    });
  });
}

/** Spark's and Doris' are comments, and StarRocks' and Doris' follow JOIN. */
const JOIN_HINT =
  /\/\*\+[^*]*\b(BROADCAST(JOIN)?|MAPJOIN|SHUFFLE_REPLICATE_NL|LEADING)\s*\(|\bJOIN\s*\[\s*(SHUFFLE|BROADCAST|BUCKET)\b/i;

export function joinHintWarnings(advice: Choice["recommendations"], { queries }: ChoiceContext): string[] {
  const helped = unique(advice.flatMap(({ keyHelps }) => keyHelps));
  const hinted = queries.flatMap(({ pattern: { name, sql } }) =>
    helped.includes(name) && JOIN_HINT.test(sql) ? name : [],
  );
  if (hinted.length === 0) return [];
  return [
    `The savings of ${formatList(hinted)} are estimated without join hints, which can keep the engine from using a key. Remove the hints when you apply the advice.`,
  ];
}
