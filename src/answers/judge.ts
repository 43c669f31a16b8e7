import { digest } from "../common/digest.ts";
import type { Duck } from "../common/duckdb.ts";
import type { Row } from "../common/table.ts";
import { checkAnswer, type Finding, UNKNOWN_TIES } from "./check-answer.ts";
import { checkDeterminedPart, type DeterminedPart, determinedPart } from "./determined-part.ts";
import { forSingleSums, forUnmeasuredSums, withSumMargins, withTiesLookedUp } from "./further-queries.ts";
import { type AnswerSource, type Reference, referenceFromAnswer, widenedReference } from "./reference.ts";
import { type AnswerColumn, describeAnswer } from "./shape.ts";

const SINGLE_SUMS =
  "A sum of 32-bit floats differs by under 0.1%, which adding in 32 bits can explain. Cast the column to DOUBLE.";
const CANCELLED =
  "A float differs by under 1e-9, which can happen when positive and negative terms cancel out. Round it in the query.";

/** The columns of a baseline's answer, with DuckDB's types where it can read the query. */
export async function baselineColumns(duck: Duck, sql: string, [row]: Row[]): Promise<AnswerColumn[]> {
  const described = await describeAnswer(duck, sql).catch(() => []);
  if (!row || row.length === described.length) return described;
  return row.map((_, column) => ({ name: `column ${column + 1}`, kind: "untyped" }));
}

/** The reference for a query of which `rows` are a right answer. */
export async function referenceAround(source: AnswerSource, columns: AnswerColumn[], rows: Row[]): Promise<Reference> {
  const widened = await widenedReference(source, columns, async () => rows);
  // A query with no single answer may have given another this time.
  return widened && !checkAnswer(widened, rows).wrong ? widened : referenceFromAnswer(source, columns, rows);
}

/** Judges the answers to one query. Only an answer that differs from the reference costs further statements. */
export class AnswerJudge {
  readonly #reference: Reference;
  #allowances: Promise<{ reference: Reference; part: DeterminedPart | undefined }> | undefined;
  /** By digest of the answer. */
  readonly #lookedUp = new Map<string, Finding>();

  constructor(reference: Reference) {
    this.#reference = reference;
  }

  /** Without `lookUp`, no statement is sent for this answer alone. */
  async judge(rows: Row[], source: AnswerSource, { lookUp = true } = {}): Promise<Finding> {
    let finding = checkAnswer(this.#reference, rows);
    if (finding.unchecked === UNKNOWN_TIES) {
      const key = digest(rows);
      if (lookUp && !this.#lookedUp.has(key)) {
        const reference = await withTiesLookedUp(source, this.#reference, rows);
        this.#lookedUp.set(key, reference ? checkAnswer(reference, rows) : finding);
      }
      finding = this.#lookedUp.get(key) ?? finding;
    }
    if (!finding.wrong) return finding;

    this.#allowances ??= this.#findAllowances(source).catch((error) => {
      // The engine was lost, and the next one can be asked.
      this.#allowances = undefined;
      throw error;
    });
    const { reference, part } = await this.#allowances;
    const withMargins = checkAnswer(reference, rows);
    if (!withMargins.wrong && !withMargins.unchecked) return withMargins;
    if (!checkAnswer(forSingleSums(reference), rows).wrong && withMargins.wrong) return { unchecked: SINGLE_SUMS };
    if (part) return checkDeterminedPart(part, rows);
    if (withMargins.wrong && !checkAnswer(forUnmeasuredSums(reference), rows).wrong) return { unchecked: CANCELLED };
    return finding;
  }

  async #findAllowances(source: AnswerSource) {
    const reference = await withSumMargins(source, this.#reference);
    return { reference, part: await determinedPart(source, reference) };
  }
}
