import { duckdb } from "../../../src/engines/duckdb/duckdb-engine.ts";
import { tempFolder } from "../../support/folders.ts";
import { engineContract } from "../contract.ts";

engineContract(duckdb, { nodes: 1, cacheFolder: tempFolder(), env: process.env });
