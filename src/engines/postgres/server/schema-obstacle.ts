import type { Obstacle } from "../../row-servers/server-set.ts";

/** Why the database that the URL names should get no schema of ours. */
export const schemaObstacle: Obstacle = async (server, signal) => {
  const [[mayCreate, publication] = []] = await server.ask(
    `SELECT has_database_privilege(current_database(), 'CREATE') AND current_setting('transaction_read_only') = 'off',
      (SELECT min(pubname::text) FROM pg_publication WHERE puballtables)`,
    signal,
  );
  if (mayCreate !== "t") {
    return {
      reason: "This user may not create schemas in that database, or it is read-only.",
      fix: "Grant CREATE on it, or name another user or server.",
    };
  }
  // A subscriber stops at the first row of a table that it lacks, and the server then keeps all its write-ahead log.
  if (!publication) return undefined;
  return {
    reason: `The publication ${publication} is for all tables of that database, so every layout's rows would go to its subscribers.`,
    fix: "Use a copy of the database, or export the tables to files.",
  };
};
