import { formatList, plural } from "../../common/format.ts";
import { groupBy } from "../../common/group-by.ts";
import { sumOf, unique } from "../../common/lists.ts";
import type { Guess } from "../movement/statistics.ts";
import { traceMovement } from "../movement/trace-movement.ts";
import type { Condition } from "../plan/plan.ts";
import type { KnownTable, PhysicalDesign } from "../tables/tables.ts";
import type { Choice, TracedQuery } from "./choice.ts";
import { type ChoiceContext, type ChoiceRequest, contextOf, keyText, percent, touches } from "./context.ts";
import { msUnder, placementsUnder, type WeightedQuery, workloadMs } from "./forecast.ts";
import type { Picks } from "./options.ts";
import { LayoutSearch } from "./search.ts";

/** Each takes two more searches. */
const MOST_TESTED = 4;
/** Another layout must lead the advice by this share under the other value, or the two are as good. */
const LEAD = 0.05;
const SHARES = { few: 0.01, oneValue: 1e-6, most: 0.9 };
const PARTITION_COUNTS = [12, 365];

interface Doubt {
  /** What is guessed, and as what. */
  guess: string;
  remedy: string;
  queries: WeightedQuery[];
  alternatives: { value: string; tables: ChoiceRequest["tables"]; assumed?: Map<Condition, number> }[];
}

const columnsOf = ({ condition }: Guess) =>
  unique(condition.fields.map(({ stored, name }) => (stored ? `${stored.table}.${stored.column}` : name)));

/** One for each column with guessed filters. Conditions on computed values are left out, as no statistic would settle them. */
function filterDoubts({ queries, tables }: ChoiceContext): Doubt[] {
  const all = queries.flatMap((query) => query.movement.guesses.map((guess) => ({ ...guess, query })));
  const onColumns = all.filter(({ condition: { fields } }) => fields.length === 1 && fields[0]?.stored);
  return [...groupBy(onColumns, (each) => formatList(columnsOf(each)))].map(([column, guesses]) => {
    const { share, condition } = guesses[0] as Guess;
    const { kind } = condition.predicate;
    const figure = { equals: "distinct", range: "min and max", "is-null": "nullShare", not: "distinct", other: "" }[
      kind
    ];
    const names = unique(guesses.map(({ query }) => query.pattern.name));
    return {
      guess: `The filter on ${column} in ${names[0]}${names.length > 1 ? ` and ${names.length - 1} more` : ""} is guessed to pass ${percent(share)} of the rows`,
      remedy: figure
        ? `Give the column's current ${figure} in --stats.`
        : "Write it with constants, or advise on the data.",
      queries: unique(guesses.map(({ query }) => query)),
      alternatives: [kind === "equals" ? SHARES.oneValue : SHARES.few, SHARES.most].map((other) => ({
        value: percent(other),
        tables,
        assumed: new Map(guesses.map((each) => [each.condition, other])),
      })),
    };
  });
}

function partitionDoubts({ used, queries, tables }: ChoiceContext): Doubt[] {
  return used
    .filter(({ partitionsGuessed }) => partitionsGuessed)
    .map((table) => ({
      guess: `${table.name} is guessed to have ${plural(table.partitions, "partition")}`,
      remedy: "Give its partitions in --stats.",
      queries: queries.filter((query) => touches(query, table.name)),
      alternatives: PARTITION_COUNTS.filter((count) => count !== table.partitions).map((partitions) => ({
        value: String(partitions),
        tables: { ...tables, list: tables.list.map((each) => (each === table ? { ...each, partitions } : each)) },
      })),
    }));
}

function designText({ name, current }: KnownTable, design: PhysicalDesign | undefined): string {
  if (!design) return `leave ${name} as it is`;
  const { hash = [], buckets = "automatic", sort = [], partition } = design;
  const parts = [
    `${hash.length > 0 ? `hash ${name} on ${keyText(hash)}` : `distribute ${name} at random`} into ${buckets} buckets`,
    `${sort}` !== `${current.sort ?? []}` && `${sort}` !== `${hash}` && `sorted by ${keyText(sort)}`,
    partition !== current.partition && `partitioned by ${partition?.by}`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** How the advice would differ, if the workload is then clearly quicker than under `picks` or they no longer pay. */
async function otherAdvice(request: ChoiceRequest, picks: Picks): Promise<string[]> {
  const context = contextOf(request);
  const other = await new LayoutSearch(context).best();
  const changed = context.used.filter((table) => {
    const [before, after] = [picks, other].map((layout) => designText(table, layout.get(table.name)?.design));
    return before !== after;
  });
  const affected = context.queries.filter((query) => changed.some(({ name }) => touches(query, name)));
  const cost = (layout: Picks) =>
    workloadMs(affected, placementsUnder(layout, context)) + sumOf([...layout.values()], ({ hurdleMs }) => hurdleMs);
  // The advice's own placements hold the partition count that is in doubt, so they cannot be costed under another.
  const isComparable = request.tables.list.every(
    (table) => (picks.get(table.name)?.candidate.table ?? table) === table,
  );
  if (isComparable && cost(picks) <= (1 + LEAD) * cost(other)) return [];
  return changed.map((table) => designText(table, other.get(table.name)?.design));
}

/** Chooses again with other plausible values for the guesses that bear on the most time, and tells which change the advice. */
export async function decisiveGuesses(request: ChoiceRequest, picks: Picks, context: ChoiceContext) {
  const { rules, cluster, today, timeLimitMs } = context;
  const stake = ({ queries }: Doubt) => sumOf(queries, (query) => query.runs * msUnder(query, today));
  const doubts = [...partitionDoubts(context), ...filterDoubts(context)].sort((a, b) => stake(b) - stake(a));
  const guesses: Choice["guesses"] = [];
  for (const [rank, { guess, remedy, queries, alternatives }] of doubts.entries()) {
    const outcomes: string[] = [];
    for (const { value, tables, assumed } of rank < MOST_TESTED ? alternatives : []) {
      const retraced: TracedQuery[] = [];
      for (const query of request.queries) {
        const isAffected = queries.some(({ pattern }) => pattern === query.pattern);
        const statistics = { ...tables, assumed, engineJoins: query.engineJoins };
        retraced.push(
          isAffected ? { ...query, movement: await traceMovement(query.plan, statistics, rules, cluster) } : query,
        );
      }
      const changes = await otherAdvice(
        { ...request, tables, queries: retraced, timeLimitMs: timeLimitMs / (2 * MOST_TESTED) },
        picks,
      );
      if (changes.length > 0) outcomes.push(`At ${value}, the advice would be to ${changes.join(", and to ")}.`);
    }
    const changesAdvice = rank < MOST_TESTED ? outcomes.length > 0 : null;
    guesses.push({ changesAdvice, text: [`${guess}.`, ...outcomes, remedy].join(" ") });
  }
  return guesses;
}
