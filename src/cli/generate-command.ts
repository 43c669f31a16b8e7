import { type Command, InvalidArgumentError, Option } from "commander";
import { type RetailTable, TABLE_NAMES } from "../../datagen/schema.ts";
import type { FileFormat, Part, RetailSpec } from "../../datagen/spec.ts";
import { formatBytes, formatWhole } from "../common/format.ts";
import { type Context, printResult } from "./context.ts";
import { command, scaleOption, seedOption, skewOption, wholeNumber } from "./options.ts";

interface GenerateOptions extends RetailSpec {
  out: string;
  format: FileFormat;
  part?: Part;
  table?: RetailTable[];
  threads?: number;
  json?: boolean;
}

function parsePart(text: string): Part {
  const [, index, count] = text.match(/^(\d+)\/(\d+)$/) ?? [];
  if (!index) throw new InvalidArgumentError("Write I/N, such as 2/4.");
  return { index: Number(index), count: Number(count) };
}

async function generateAction(context: Context, options: GenerateOptions): Promise<void> {
  const { generate } = await import("../../datagen/index.ts");
  const { createProgress } = await import("./progress.ts");
  const { table } = await import("../report/document.ts");
  const { terminalText } = await import("../report/terminal.ts");
  const { tabulate } = await import("../report/tables.ts");
  const generated = await createProgress(context).step(`Generate scale ${options.scale}`, (update) =>
    generate({
      ...options,
      tables: options.table,
      signal: context.signal,
      onProgress: ({ table, done, total }) => update(`${table}: ${Math.floor((100 * done) / total)}%`),
    }),
  );
  const tables = Object.entries(generated).map(([name, { files, ...figures }]) => ({
    name,
    files: files.length,
    ...figures,
  }));
  printResult(context, options, { out: options.out, tables }, () =>
    terminalText(
      table(
        tabulate(options.out, tables, [
          { heading: "Table", text: ({ name }) => name },
          { heading: "Rows", numeric: true, text: ({ rows }) => formatWhole(rows) },
          { heading: "Files", numeric: true, text: ({ files }) => String(files) },
          { heading: "Size", numeric: true, text: ({ bytes }) => formatBytes(bytes) },
          { heading: "", text: ({ reused }) => (reused ? "already there" : "") },
        ]),
      ),
    ),
  );
}

export function generateCommand(context: Context): Command {
  return command("generate", "write the retail dataset as DIR/<table>/*.parquet", "--scale 10 --out data")
    .requiredOption("--out <DIR>", "where to write")
    .addOption(scaleOption())
    .addOption(seedOption())
    .addOption(new Option("--format <FORMAT>", "file format").choices(["parquet", "csv"]).default("parquet"))
    .addOption(skewOption())
    .option("--part <I/N>", "write only the I-th of N shares, so that machines can split the work", parsePart)
    .addOption(new Option("--table <NAME...>", "only these tables").choices(TABLE_NAMES))
    .option("--threads <N>", "threads to use; the rows are the same for any number", wholeNumber(1, 256))
    .action((options) => generateAction(context, options));
}
