import { type Refusal, refuseCalls } from "../../sql/refusals.ts";
import { isSymbol } from "../../sql/tokens.ts";

/** As in U&"lo\005funlink". */
const escapedName: Refusal = (tokens) => {
  const found = tokens.some(
    (token, index) =>
      token.kind === "quoted-name" &&
      isSymbol(tokens[index - 1], "&") &&
      /^u$/i.test(tokens[index - 2]?.text ?? "") &&
      tokens[index - 2]?.end === token.start - 1,
  );
  return found ? 'its U&"…" name could stand for any function' : undefined;
};

/** What can be told before a server runs. `whyVolatile` asks the server's catalog about every other function. */
export const REFUSALS: readonly Refusal[] = [
  refuseCalls(
    `set_config lo_creat* lo_from_bytea lo_open lo_put lo_truncate* lo_unlink lowrite pg_stat_reset* pg_*advisory_*
    pg_*replication_* pg_logical_* pg_*_backend pg_backup_* pg_wal_replay_* pg_switch_wal pg_create_restore_point
    pg_promote pg_reload_conf pg_rotate_logfile pg_notify`,
    "changes the server or the session",
  ),
  refuseCalls("lo_import lo_export pg_read_*file pg_stat_file pg_ls_* dblink*", "reaches outside the database"),
  refuseCalls("query_to_xml* cursor_to_xml* ts_stat", "runs SQL that cannot be checked"),
  escapedName,
];
