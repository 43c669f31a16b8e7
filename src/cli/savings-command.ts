import type { Command } from "commander";
import { checkNewFile, writeNewFile } from "../common/output.ts";
import { type Context, printResult } from "./context.ts";
import { command, repeatable } from "./options.ts";

interface Options {
  table?: string[];
  advice?: string;
  csv?: string;
  json?: boolean;
}

async function savingsAction(context: Context, before: string, after: string, options: Options): Promise<void> {
  if (options.csv !== undefined) checkNewFile(options.csv, "--csv");
  const { advisedTables, parseChangedTable } = await import("../savings/changed-tables.ts");
  const { countSavings } = await import("../savings/count-savings.ts");
  const { savingsCsv } = await import("../savings/savings-csv.ts");
  const { savingsText } = await import("../savings/savings-text.ts");
  const { readWorkload } = await import("../workload/read-workload.ts");
  const { createProgress } = await import("./progress.ts");
  const { signal } = context;
  const tables = [
    ...(options.advice === undefined ? [] : advisedTables(options.advice)),
    ...(options.table ?? []).map(parseChangedTable),
  ];
  const progress = createProgress(context);
  const read = (name: string, path: string) =>
    progress.step(`Read the logs ${name} the change`, (update) => readWorkload([path], { signal, update }));
  const [earlier, later] = [await read("before", before), await read("after", after)];
  const savings = await progress.step("Match the SQL digests", () => countSavings(earlier, later, tables, signal));
  if (options.csv !== undefined) {
    writeNewFile(options.csv, savingsCsv(savings));
    progress.notice(`Wrote ${options.csv}`);
  }
  printResult(context, options, savings, () => savingsText(savings));
}

export function savingsCommand(context: Context): Command {
  return command(
    "savings",
    "what a change of layout saved, by the audit logs before and after it",
    "logs/before logs/after --table orders:customer_id",
  )
    .argument("<BEFORE>", "an audit log, a CSV export of an audit table, or a folder of them")
    .argument("<AFTER>", "the same, from after the change")
    .option(
      "--table <NAME[:KEY,…]>",
      "a changed table, with its new and old distribution keys; repeatable (default: count everything)",
      repeatable,
    )
    .option("--advice <FILE>", "take the tables, with their old and new keys, from an advice.json")
    .option("--csv <FILE>", "write the figures of every digest and day to this new file")
    .action((before, after, options) => savingsAction(context, before, after, options));
}
