import { formatList } from "../common/format.ts";
import type { Row } from "../common/table.ts";
import { selectClauses } from "../sql/select-clauses.ts";
import { SqlText } from "../sql/sql-text.ts";
import { checkAnswer, type Finding, widthDifference } from "./check-answer.ts";
import { type FreeChoice, freeChoices, type Leaning } from "./free-choices.ts";
import { type AnswerSource, type Reference, referenceFromAnswer } from "./reference.ts";
import { columnOfItem } from "./shape.ts";

/** What all right answers share, for a query that has several. */
export interface DeterminedPart {
  /** With looser kinds and order, where right answers differ in those. */
  reference: Reference;
  /** Undefined when not even the row count is the same. */
  columns: number[] | undefined;
  /** Set when right answers differ in the order of their rows. */
  unordered?: boolean;
  causes: string[];
  /** Set when the source refused to choose otherwise, so that the causes may not matter on this data. */
  isPresumed?: boolean;
}

type Shared = Omit<DeterminedPart, "causes">;

/** A tie of two rows that the extremes miss is still found 1,023 times in 1,024. */
const LEANINGS: Leaning[] = ["ASC", "DESC", ...Array<Leaning>(10).fill("random")];

function inAnyOrder(reference: Reference): Reference {
  const { groups } = reference;
  const merged = {
    rows: groups.flatMap(({ rows }) => rows),
    take: groups.reduce((count, { take }) => count + take, 0),
    open: groups.some(({ open }) => open),
  };
  return { ...reference, keyColumns: [], unknownOrder: false, groups: groups.length > 0 ? [merged] : [] };
}

function withShuffled(reference: Reference, column: number): Reference | undefined {
  const canShuffle = /^(text|padded|list|untyped)$/.test(reference.kinds[column] ?? "");
  return canShuffle ? { ...reference, kinds: reference.kinds.with(column, "shuffled") } : undefined;
}

/** Leaves out whatever one more right answer does not share. */
function narrow(shared: Shared, answer: Row[], shuffles: boolean): Shared {
  const agrees = (reference: Reference, columns: number[]) => !checkAnswer(reference, answer, columns).wrong;
  if (!shared.columns || agrees(shared.reference, shared.columns)) return shared;
  if (!agrees(shared.reference, [])) return { ...shared, columns: undefined };

  let { reference } = shared;
  const columns: number[] = [];
  for (const column of shared.columns) {
    const shuffled = shuffles ? withShuffled(reference, column) : undefined;
    const tried = [...columns, column];
    const fitting = [reference, shuffled].find((each) => each && agrees(inAnyOrder(each), tried));
    if (!fitting) continue;
    reference = fitting;
    columns.push(column);
  }
  if (agrees(reference, columns)) return { ...shared, reference, columns };
  return { reference: inAnyOrder(reference), columns, unordered: true };
}

/** From the text alone: a choice within an outer item leaves the other columns as they are, unless it selects rows. */
function untouchedPart(text: SqlText, choices: FreeChoice[], reference: Reference): Shared {
  const query = selectClauses(text);
  const items = choices.map(({ at }) =>
    query.items.findIndex(({ expression }) => expression.from <= at && at < expression.to),
  );
  const touched = items.map((item) => columnOfItem(query, item, reference.kinds.length));
  const afterItems = text.indexes({ from: query.itemsEnd ?? 0, to: query.cut.from });
  const firstKey = query.keys[0]?.from ?? query.cut.from;
  const names = items.map((item) => query.items[item]?.name);
  const mentions = (index: number) => {
    const name = text.tokens[index]?.text.toLowerCase();
    const isListed = text.word(index - 1) === "BY" || text.is(index - 1, ",");
    return names.includes(name) || (isListed && touched.includes(Number(name) - 1));
  };
  const filtersRows = afterItems.some((index) => index < firstKey && mentions(index));
  if (query.itemsEnd === undefined || touched.includes(undefined) || filtersRows)
    return { reference, columns: undefined };

  const columns = [...reference.kinds.keys()].filter((column) => !touched.includes(column));
  if (!text.indexes({ from: firstKey, to: query.cut.from }).some(mentions)) return { reference, columns };
  return { reference: inAnyOrder(reference), columns: query.cut.from < query.cut.to ? [] : columns, unordered: true };
}

/**
 * Has the source answer again with the query's free choices made otherwise, and keeps what stays the same. Undefined
 * when all does: the query then has a single answer on this data.
 */
export async function determinedPart(source: AnswerSource, reference: Reference): Promise<DeterminedPart | undefined> {
  const text = new SqlText(source.sql, source.dialect);
  const choices = freeChoices(text);
  if (choices.length === 0) return undefined;
  const causes = [...new Set(choices.map(({ cause }) => cause))];
  const shuffles = choices.some((choice) => choice.shuffles);
  const fixed = choices.filter(({ vary }) => !vary);
  const whole: Shared = { reference, columns: [...reference.kinds.keys()] };

  const start = fixed.length > 0 ? untouchedPart(text, fixed, reference) : whole;

  /** Undefined when the source refuses the varied query. */
  async function narrowByTrying(isSeeded: boolean): Promise<Shared | undefined> {
    let shared = start;
    const columns = reference.columns.map((name, column) => ({ name, kind: reference.kinds[column] ?? "untyped" }));
    // The source may be another engine than the reference's. Only answers that differ from each other show a choice.
    let first: Reference | undefined;
    let varies = false;
    for (const [place, leaning] of LEANINGS.entries()) {
      if (!start.columns || (!shared.columns && varies)) break;
      // With one seed, the two extremes reverse each other.
      const seed = isSeeded ? Math.max(1, place) : undefined;
      const answer = await source.ask(text.edited(choices.flatMap(({ vary }) => vary?.(leaning, seed) ?? [])));
      // Spark, for one, refuses random() in an aggregate. The extremes have then had their say.
      if (!answer && leaning !== "random") return undefined;
      if (!answer) break;
      first ??= referenceFromAnswer(source, columns, answer);
      const { wrong, unchecked } = checkAnswer(first, answer);
      varies ||= wrong !== undefined || unchecked !== undefined;
      shared = narrow(shared, answer, shuffles);
    }
    return varies ? shared : start;
  }

  let shared = fixed.length < choices.length ? await narrowByTrying(false) : start;
  if (choices.some(({ isWindow }) => isWindow)) shared ??= await narrowByTrying(true);
  if (!shared) return { ...untouchedPart(text, choices, reference), causes, isPresumed: true };
  return shared === whole ? undefined : { ...shared, causes };
}

function checkedText({ reference, columns, unordered }: DeterminedPart): string {
  if (!columns) return "Neither its rows nor their count could be checked.";
  if (columns.length === 0) return "Only its row count was checked.";
  const numbered = (list: number[]) =>
    `${list.length > 1 ? "columns" : "column"} ${formatList(list.map((column) => String(column + 1)))}`;
  const skipped = [...reference.kinds.keys()].filter((column) => !columns.includes(column));
  const shuffled = columns.filter((column) => reference.kinds[column] === "shuffled");
  const gaps = [
    ...(skipped.length > 0 ? [numbered(skipped)] : []),
    ...(shuffled.length > 0 ? [`the order within ${numbered(shuffled)}`] : []),
    ...(unordered ? ["the order of the rows"] : []),
  ];
  return `Everything except ${formatList(gaps)} was checked.`;
}

export function checkDeterminedPart(part: DeterminedPart, rows: Row[]): Finding {
  const { reference, columns, causes } = part;
  const finding: Finding = columns
    ? checkAnswer(reference, rows, columns)
    : { wrong: widthDifference(reference, rows) };
  if (finding.wrong) return finding;
  const cause = `The query ${part.isPresumed ? "may have" : "has"} no single answer, because of ${formatList(causes, "disjunction")}.`;
  return { unchecked: `${cause} ${finding.unchecked ?? checkedText(part)}` };
}
