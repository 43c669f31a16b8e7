import { onNodes } from "../../../src/engines/choose-engine.ts";
import { postgres } from "../../../src/engines/postgres/postgres-engine.ts";
import { engineContract } from "../contract.ts";
import { localRequest } from "../row-servers/support.ts";

engineContract(onNodes(postgres, 3), localRequest({ nodes: 3 }));
