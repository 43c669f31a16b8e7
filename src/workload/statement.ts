import { digest } from "../common/digest.ts";
import type { Verdict } from "./classify.ts";
import type { Groups, Run } from "./groups.ts";
import type { Quoting } from "./scanner.ts";

/** A statement of a file or a log, once it is known what it is. */
export interface Statement {
  sql: string;
  quoting: Quoting;
  tokens: string[];
  verdict: Verdict;
  place: string;
  /** Null for the engine's own. */
  catalog: string | null;
  database: string | null;
  name: string | null;
}

export function signatureOf({ verdict, tokens, catalog, database }: Statement): string {
  if (verdict.is !== "writer") return digest([catalog, database, tokens.join(" ")]);
  // However many rows it brings, and from whichever files, it is the same job.
  const structure = verdict.kind === "load" ? verdict.table : tokens.slice(0, verdict.length);
  return digest([catalog, database, verdict.kind, structure.join(" ")]);
}

/** Without literals, as a load may hold credentials. */
const shown = (tokens: string[]) => tokens.slice(0, 200).join(" ");

export function addStatement(groups: Groups, statement: Statement, run: Run, signature = signatureOf(statement)): void {
  const { sql, quoting, verdict, tokens, place, database, name } = statement;
  if (verdict.is === "query") {
    groups.add(signature, run, () => ({
      name: name ?? `query-${signature.slice(0, 8)}`,
      sql,
      quoting,
      place,
      database,
    }));
  } else if (verdict.is === "writer") {
    const { kind, table } = verdict;
    const named = name ?? `${kind}-${signature.slice(0, 8)}`;
    groups.add(signature, run, () => ({ name: named, sql: shown(tokens), place, database, kind, table }));
  } else groups.leaveOut(verdict, run.weight, place);
}
