import { type Refusal, refuseCalls } from "../../sql/refusals.ts";
import { isSymbol } from "../../sql/tokens.ts";

/** Hints are comments, which the tokens leave out. */
const variableHint: Refusal = (_tokens, sql) => {
  const hints = sql.split("*/").flatMap((part) => (part.includes("/*+") ? part.slice(part.indexOf("/*+")) : []));
  if (hints.some((hint) => /set_user_variable/i.test(hint))) {
    return "its SET_USER_VARIABLE hint runs SQL that cannot be checked";
  }
  const names = hints.filter((hint) => /set_var/i.test(hint)).flatMap((hint) => hint.match(/\w+/g) ?? []);
  const fixed = names.find((name) =>
    /^(query_timeout|max_execution_time|(resource|workload)_group|enable_(query|sql)_cache)$/i.test(name),
  );
  return fixed && `its SET_VAR hint overrides ${fixed}, which the run sets`;
};

const assignment: Refusal = (tokens) => {
  const found = tokens.some((token, index) => isSymbol(token, ":") && isSymbol(tokens[index + 1], "="));
  return found ? "its := changes a variable of the session" : undefined;
};

/**
 * Neither engine has a read-only mode for a session, so all that a SELECT can do beyond reading tables is refused
 * here. `INTO OUTFILE` is refused on every engine, and so is Doris's `query`.
 */
export const REFUSALS: readonly Refusal[] = [
  refuseCalls("files s3 hdfs local file http http_stream cdc_stream", "reads files or streams outside the tables"),
  refuseCalls("group_commit", "reads a load that is in progress"),
  refuseCalls("http_request ai_* llm_* embed", "sends data to another service"),
  refuseCalls("native_query get_query_dump", "takes SQL that cannot be checked"),
  refuseCalls("invalidate_global_dict", "changes the state of the FE"),
  variableHint,
  assignment,
];
