import { formatList } from "../../common/format.ts";
import type { Engine } from "../../engines/engine.ts";
import { comment } from "../../run/layout-design.ts";
import type { Choice } from "../choice/choice.ts";
import type { KnownTable } from "../tables/tables.ts";
import { advisedProposal, arrangementIn } from "./advice-scenario.ts";

const NEW_DATABASE = "advised";

/** A script that creates the advised tables in a database of their own. Empty when nothing is to change. */
export function adviceDdl(choice: Choice, known: readonly KnownTable[], engine: Engine): string {
  const proposal = advisedProposal(choice);
  const changed = known.filter(({ name }) => Object.hasOwn(proposal, name));
  if (changed.length === 0) return "";
  let database = NEW_DATABASE;
  while (known.some((table) => table.database?.toLowerCase() === database)) database += "_new";

  const quote = engine.dialect.identifier;
  const fills = changed.flatMap(({ name, columns, database: theirs }) =>
    theirs ? `SELECT ${columns.map((each) => quote(each.name)).join(", ")}\nFROM ${quote(theirs)}.${quote(name)}` : [],
  );
  const design = engine.design({
    database,
    tables: changed.map((table) => ({ ...arrangementIn(proposal, table), name: table.name, columns: table.columns })),
    settings: choice.settings,
    ...(fills.length === changed.length && { fills }),
  });
  const remarks = [
    `Creates the advised tables in a new database, ${database}. It alters and drops none of yours.`,
    "Adapt it first: column types are the nearest that all engines share, and defaults, indexes, comments and grants are not carried over.",
    ...Object.entries(choice.settings).map(([name, value]) => `Sessions that query them need ${name} = ${value}.`),
    ...changed.flatMap(({ name, otherColumns }) =>
      otherColumns.length > 0 ? `Add ${formatList(otherColumns)} to ${name}: no layout holds such a type.` : [],
    ),
    ...changed.flatMap(({ name, partitions, current }) =>
      partitions > 1 && !current.partition ? `Add the partitions of ${name}: a layout cannot express them.` : [],
    ),
    ...changed.flatMap(({ name, keyMustBeWithin, current }) =>
      keyMustBeWithin && !current.primaryKey ? `Add the unique or aggregate keys of ${name}.` : [],
    ),
    ...design.adaptations,
    ...(design.unsupported ? [`Unsupported: ${design.unsupported}`] : []),
  ];
  return `${[...remarks.map(comment), ...design.statements.map((sql) => `${sql};`)].join("\n")}\n`;
}
