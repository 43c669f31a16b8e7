import { type Command, Option } from "commander";
import { cacheFolder } from "../common/cache.ts";
import { plural } from "../common/format.ts";
import { shellCommand } from "../common/shell.ts";
import type { TableOptions } from "../dataset/table-options.ts";
import { type Context, printResult } from "./context.ts";
import { orShippedExample } from "./examples.ts";
import { command, encodingOption, repeatable } from "./options.ts";

interface InitOptions extends Pick<TableOptions, "dateFormat" | "decimal" | "nulls" | "encoding"> {
  out: string;
  json?: boolean;
}

async function initAction(context: Context, folder: string, { out, json, ...options }: InitOptions): Promise<void> {
  const { writeStarter } = await import("../scenario/starter.ts");
  const { createProgress } = await import("./progress.ts");
  const { printable } = await import("../report/terminal.ts");
  const progress = createProgress(context);
  const starter = await progress.step("Read the files", () =>
    writeStarter({ folder, out, options, cacheFolder: cacheFolder(context.env), signal: context.signal }),
  );
  for (const note of starter.tables.flatMap(({ notes }) => notes)) progress.notice(note);
  const tables = starter.tables.map(({ name, columns, files }) => ({ name, rows: files.rows, columns }));
  const key = starter.guess.keys.map(({ table, column }) => ({ table: table.name, column: column.name }));
  const date = starter.guess.date?.column ?? null;
  printResult(context, { json }, { out, tables, key, date }, () =>
    [
      ...tables.map(
        ({ name, rows, columns }) =>
          `${name}, ${plural(rows, "row")}: ${columns.map((column) => `${column.name} ${column.type}`).join(", ")}`,
      ),
      `Key: ${key.map(({ table, column }) => `${table}.${column}`).join(" = ") || "none found"}`,
      `Date: ${date ?? "none found"}`,
      `Wrote ${out}. Put your own queries in it, then: ${shellCommand(["layoutbench", "run", out])}`,
    ]
      .map(printable)
      .join("\n"),
  );
}

export function initCommand(context: Context): Command {
  return command("init", "write a starter scenario from a folder of data files", "examples/shop --out shop.yaml")
    .argument("<DIR>", "holds a Parquet, CSV or TSV file, or a folder of them, for each table")
    .option("--out <FILE>", "the scenario to write; never replaced", "scenario.yaml")
    .option("--date-format <FORMAT>", "how the text files write dates, such as %d/%m/%Y")
    .addOption(new Option("--decimal <MARK>", "the decimal mark of the text files").choices([".", ","]))
    .option("--nulls <TEXT>", "text that means NULL, in addition to an empty field; repeatable", repeatable)
    .addOption(encodingOption("the encoding of the text files"))
    .action((folder, options) => initAction(context, orShippedExample(folder), options));
}
