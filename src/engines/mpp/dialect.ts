import { identifier, literal } from "../mysql-protocol/quoting.ts";
import type { Settings } from "../settings.ts";

export * from "../mysql-protocol/quoting.ts";

export const setStatement = (name: string, value: Settings[string]): string =>
  `SET ${name} = ${typeof value === "string" ? literal(value) : value}`;

export const createDatabase = (database: string): string => `CREATE DATABASE ${identifier(database)}`;
export const useDatabase = (database: string): string => `USE ${identifier(database)}`;
/** `FORCE` skips the recycle bin, which would hold the space and the colocation groups for a day. */
export const dropDatabase = (database: string): string => `DROP DATABASE IF EXISTS ${identifier(database)} FORCE`;
