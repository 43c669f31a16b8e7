import { cacheFolder } from "../../src/common/cache.ts";
import { spark } from "../../src/engines/spark/spark-engine.ts";
import { engineContract } from "./contract.ts";

engineContract(spark, { nodes: 1, cacheFolder: cacheFolder(), env: process.env });
