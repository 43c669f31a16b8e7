import { stripVTControlCharacters } from "node:util";
import { InputError } from "../../../common/errors.ts";
import type { Evidence, Inspection } from "../../engine.ts";
import { checkOperatorCount } from "../../evidence-limits.ts";
import { operatorsOf, type QueryFacts, SHUFFLE_KINDS, sumKnown, unknownFacts } from "../../facts.ts";
import {
  explained,
  fetchedRowsError,
  nodesUnder,
  type PlanNode,
  parseJson,
  type ShardPlans,
  shardPlans,
} from "./plan-json.ts";
import { readPlan } from "./read-plan.ts";
import { operatorsIn } from "./steps.ts";

const NO_BYTES = "PostgreSQL counts the rows that reach the coordinator, not their bytes.";
const NOT_SCANNED =
  "The rows scanned on the shards are unknown: the coordinator repeated a shard's statement, gave it parameters or left it unfinished.";
const NO_SHARD_PLANS = "The rows scanned and the ranges pruned on the shards are not in the coordinator's plan.";
const REPEATED =
  "The rows that reached the coordinator are unknown: it repeated a foreign scan, and the plan gives only a rounded mean.";
/** The share by which a count of rows may be off and still be given. */
const MAX_ERROR_SHARE = 0.02;

function factsOf(root: PlanNode, shards: ShardPlans | undefined): QueryFacts {
  const operators = operatorsIn(readPlan(root, shards));
  checkOperatorCount(operators.length);
  const ran = root["Actual Rows"] !== undefined;
  const exchanges = operatorsOf({ operators }, "exchange");
  const shuffles = exchanges.filter(({ distribution }) => SHUFFLE_KINDS.includes(distribution));
  const rowsScanned = ran ? sumKnown(operatorsOf({ operators }, "scan").map(({ rows }) => rows)) : null;
  const pulled = sumKnown(exchanges.map(({ rows }) => rows));
  const possibleError = nodesUnder(root).reduce((sum, node) => sum + fetchedRowsError(node), 0);
  const isImprecise = possibleError > MAX_ERROR_SHARE * (pulled ?? 0);
  if (isImprecise) for (const exchange of exchanges) exchange.rows = null;
  const gaps = ran
    ? [
        exchanges.length > 0 && NO_BYTES,
        isImprecise && REPEATED,
        rowsScanned === null && (shards ? NOT_SCANNED : NO_SHARD_PLANS),
      ]
    : ["The query was not run, so no rows were counted."];
  return {
    ...unknownFacts(""),
    operators,
    rowsScanned,
    shuffleRows: sumKnown(shuffles.map(({ rows }) => rows)),
    ...((shards || exchanges.length > 0) && {
      coordinatorRows: ran && !isImprecise ? pulled : null,
    }),
    complete: true,
    gaps: gaps.filter((gap) => typeof gap === "string"),
  };
}

export function readEvidence(evidence: Evidence): QueryFacts {
  try {
    const plan = parseJson(explained, evidence["profile.json"] ?? evidence["plan.json"]);
    if (!plan) return unknownFacts("PostgreSQL's plan is missing or unreadable.");
    return factsOf(plan.Plan, parseJson(shardPlans, evidence["shards.json"]));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return unknownFacts(`PostgreSQL's plan could not be read. ${error.message}`);
  }
}

/** The JSON within what psql prints: a heading, a `+` at each line's end and a count of rows, or a CSV field. */
function bareJson(text: string): string {
  const plain = stripVTControlCharacters(text).replace(/[+↵] *\r?$/gm, "");
  const json = plain.includes('""Plan""') ? plain.replaceAll('""', '"') : plain;
  return json.slice(json.search(/\{\s*"(Plan|Query Text)"/), json.lastIndexOf("}") + 1);
}

export function inspect(text: string): Inspection | undefined {
  const fix = "Save the whole output of one EXPLAIN (ANALYZE, VERBOSE, FORMAT JSON).";
  if (!text.includes('"Node Type"')) {
    if (!/ {2}\(cost=\d+\.\d\d\.\.\d+\.\d\d rows=\d+ width=\d+\)/.test(text)) return undefined;
    throw new InputError(`It is a PostgreSQL plan in the text format. ${fix}`);
  }
  const plan = parseJson(explained, bareJson(text));
  if (!plan) throw new InputError(`Its PostgreSQL plan is cut short, or is not alone. ${fix}`);
  return {
    kind: plan.Plan["Actual Rows"] === undefined ? "plan" : "profile",
    version: null,
    totalMs: plan["Execution Time"] ?? null,
    facts: factsOf(plan.Plan, undefined),
  };
}
