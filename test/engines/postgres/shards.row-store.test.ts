import { postgres } from "../../../src/engines/postgres/postgres-engine.ts";
import { engineContract } from "../contract.ts";
import { localRequest } from "../row-servers/support.ts";

engineContract(postgres, localRequest({ nodes: 3 }));
