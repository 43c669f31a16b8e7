import { InputError, messageOf } from "../../common/errors.ts";
import type { Inspection } from "../engine.ts";
import { boundedLines, checkEvidence, checkOperatorCount } from "../evidence-limits.ts";
import { type Operator, operatorsOf, SHUFFLE_KINDS, unknownFacts } from "../facts.ts";
import { toOperators } from "./operators.ts";
import { parsePlan } from "./plan-text.ts";

const HEADING = "== Physical Plan ==";
const FIX = 'Save the whole output of one EXPLAIN FORMATTED, or of df.explain("formatted").';
const NO_FIGURES = "A plan holds no measurements. For rows, bytes and times, run the query in a scenario.";
const NOT_FINAL = "The query has not run, and adaptive execution may still turn a shuffle join into a broadcast join.";
const LOST_SUBQUERY = "The plan is cut short: it lacks a subquery that it refers to.";
const UNKNOWN_EXCHANGE = "One of the exchanges has an unknown partitioning, so the shuffle is unknown.";

/** From the heading on, which drops a client's prompt and frame. `show()` prints each line break as `\n`. */
function planLines(saved: string): string[] {
  const text = saved.slice(saved.indexOf(HEADING));
  const lines = text.startsWith(String.raw`${HEADING}\n`) ? boundedLines(text, String.raw`\n`) : boundedLines(text);
  for (const line of lines) checkEvidence("lineLength", line.length);
  return lines.map((line) => line.trimEnd());
}

function readOperators(lines: string[]): Operator[] {
  if (lines.filter((line) => line.endsWith(HEADING)).length > 1) {
    throw new InputError("It holds more than one plan. Save each in a file of its own.");
  }
  const described = lines.filter((line) => /^\(\d+\) /.test(line)).length;
  if (described === 0) throw new InputError(`It is a Spark plan without the details of its operators. ${FIX}`);
  checkOperatorCount(described);
  try {
    return toOperators(parsePlan(lines.join("\n")), () => ({}));
  } catch (error) {
    throw new InputError(`Its Spark plan is cut short or damaged: ${messageOf(error)}. ${FIX}`);
  }
}

/** Subqueries are printed last, so they are what a plan that was cut can lose and still be read. */
function lacksSubquery(lines: string[]): boolean {
  const idsIn = (some: string[]) => some.join("\n").match(/subquery#\d+/g) ?? [];
  const printed = new Set(idsIn(lines.filter((line) => line.startsWith("Subquery:"))));
  return idsIn(lines).some((id) => !printed.has(id));
}

/** Reads a plan in the "formatted" style, as spark-sql, Beeline, a DataFrame or the web UI gives it. */
export function inspect(saved: string): Inspection | undefined {
  if (!saved.includes(HEADING)) return undefined;
  const lines = planLines(saved);
  const operators = readOperators(lines);
  const complete = !lacksSubquery(lines);
  const distributions = operatorsOf({ operators }, "exchange").map(({ distribution }) => distribution);
  const unknownExchange = distributions.includes("other");
  const noShuffle = complete && !unknownExchange && !distributions.some((kind) => SHUFFLE_KINDS.includes(kind));
  const gaps = [
    !complete && LOST_SUBQUERY,
    unknownExchange && UNKNOWN_EXCHANGE,
    lines.includes("Arguments: isFinalPlan=false") && !noShuffle && NOT_FINAL,
    NO_FIGURES,
  ];
  return {
    kind: "plan",
    version: null,
    totalMs: null,
    facts: {
      ...unknownFacts(NO_FIGURES),
      operators,
      shuffleBytes: noShuffle ? 0 : null,
      shuffleRows: noShuffle ? 0 : null,
      complete,
      gaps: gaps.filter((gap) => typeof gap === "string"),
    },
  };
}
