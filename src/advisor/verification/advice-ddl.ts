import { formatList } from "../../common/format.ts";
import type { AdvisableEngine, PlainDesign } from "../../engines/engine.ts";
import { comment } from "../../run/layout-design.ts";
import { advisedProposal, type Choice, designIn } from "../choice/choice.ts";
import type { KnownTable } from "../tables/tables.ts";

const NEW_DATABASE = "advised";
const PLACEHOLDER = "YOUR_DATABASE";

/** What the new table lacks of today's. */
function losses({ name, otherColumns, partitions, current, keyMustBeWithin, declared }: KnownTable): string[] {
  const partitioned = partitions > 1 || declared?.partitioning;
  return [
    otherColumns.length > 0 &&
      `the columns ${formatList(otherColumns)}, whose types layoutbench does not support, and their data`,
    partitioned &&
      !current.partition &&
      "its partitions, which layoutbench cannot reproduce. Add them again, because the bucket count is per partition",
    declared && current.partition && "the names of its partitions, and the outer bounds of the first and the last",
    keyMustBeWithin && !current.primaryKey && "its unique or aggregate key, so rows with equal keys are not merged",
    ...(declared?.details ?? []),
  ].flatMap((loss) => (loss ? `${name} loses ${loss}.` : []));
}

function designOf(choice: Choice, changed: KnownTable[], database: string, engine: AdvisableEngine): PlainDesign {
  const proposal = advisedProposal(choice);
  const quote = (engine.dialect.catalog ?? engine.dialect).identifier;
  const tables = changed.map((table) => {
    const { name, columns } = table;
    const from = `${quote(table.database ?? PLACEHOLDER)}.${quote(name)}`;
    const select = `SELECT ${columns.map((each) => quote(each.name)).join(", ")}\nFROM ${from}`;
    return { ...designIn(proposal, table), name, columns, select };
  });
  // One replica is also what stands for "not stated", and must not replace the cluster's default.
  const stated = (index: number, replicas: number) => replicas > 1 || changed[index]?.declared?.statesReplicas;
  return engine.bucketing.advice.plainDesign(
    database,
    tables.map((table, index) => ({ ...table, replicas: stated(index, table.replicas) ? table.replicas : null })),
  );
}

/** A script that creates and fills the advised tables in a database of their own. Empty when nothing is to change. */
export function adviceDdl(choice: Choice, known: readonly KnownTable[], engine: AdvisableEngine): string {
  const proposal = advisedProposal(choice);
  const changed = known.filter(({ name }) => Object.hasOwn(proposal, name));
  if (changed.length === 0) return "";
  let database = NEW_DATABASE;
  while (known.some((table) => table.database?.toLowerCase() === database)) database += "_new";

  const { statements, adaptations } = designOf(choice, changed, database, engine);
  const groups = changed.flatMap((table) => designIn(proposal, table).colocate ?? []);
  const partners = known.filter((table) => !changed.includes(table) && groups.includes(table.current.colocate ?? ""));
  const container = statements.some((sql) => sql.startsWith("CREATE SCHEMA")) ? "schema" : "database";
  const remarks = [
    `Creates the advised tables in a new ${container}, ${database}, and copies your rows. It alters and drops none of your tables.`,
    "Adapt it first: column types are the nearest that all engines share, and grants are not carried over.",
    ...(changed.some((table) => !table.database)
      ? [`Replace ${PLACEHOLDER} with the ${container} that holds them.`]
      : []),
    ...Object.entries(choice.settings).map(([name, value]) => `Sessions that query them need ${name} = ${value}.`),
    ...partners.map(
      ({ name, current }) =>
        `${name} stays as it is, in the group ${current.colocate}. Check that the new tables join that group: one in another database may be a separate group.`,
    ),
    ...changed.flatMap(losses),
    ...adaptations,
  ];
  return `${[...remarks.map(comment), ...statements.map((sql) => `${sql};`)].join("\n")}\n`;
}
