import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { InputError } from "../../src/common/errors.ts";
import { tempFolder } from "../support/folders.ts";
import { readTable } from "./support.ts";

const CLEAN = "id,code,day,amount\n1,007,2024-01-02,1234.50\n9007199254740993,12,2024-03-25,-0.25\n";
const SEMICOLONS = CLEAN.replaceAll(",", ";");
const CONTENT = {
  columns: ["id BIGINT", "code VARCHAR", "day DATE", "amount DECIMAL(18,2)"],
  rows: [
    ["1", "007", "2024-01-02", "1234.50"],
    ["9007199254740993", "12", "2024-03-25", "-0.25"],
  ],
};
const dated = (spelling) => CLEAN.replace(/(2024)-(\d\d)-(\d\d)/g, spelling);
const read = async (text, options) => (await readTable({ "t.csv": text }, options)).content;

test.each([
  ["a clean file", CLEAN],
  ["every field quoted", CLEAN.replace(/[^,\n]+/g, '"$&"')],
  ["tabs", CLEAN.replaceAll(",", "\t")],
  ["BOM and CRLF", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
  ["a title and empty rows", `Orders, 2024\n\nBy day,,,\n${CLEAN.replaceAll("\n", "\n\n,,,\n")}`],
  ["a title right above the header", `Orders\n${CLEAN}`],
  ["a spreadsheet's sep line", `sep=;\n${SEMICOLONS}`],
  ["trailing separators", CLEAN.replaceAll("\n", ",,\n")],
  ["padding", CLEAN.replaceAll(",", " , ")],
  ["decimal commas", SEMICOLONS.replaceAll(".", ",").replace("1234", "1.234")],
  ["thousands separators", CLEAN.replace("1234.50", '"1,234.50"')],
  ["day first", dated("$3.$2.$1")],
  ["month first", dated("$2/$3/$1")],
  ["month names", CLEAN.replace("2024-01-02", "2 JAN 2024").replace("2024-03-25", "25 March 2024")],
  ["a stated format", dated("$3/$2/24"), { dateFormat: "%d/%m/%y" }],
  ["no header", CLEAN.replace(/.*\n/, ""), { columns: ["id", "code", "day", "amount"] }],
  ["UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le"), { encoding: "utf-16" }],
])("%s gives the clean file's rows", async (_, text, options) => {
  expect(await read(text, options)).toEqual(CONTENT);
});

test("files may be gzipped and differ in column order and case, and come in numeric order", async () => {
  const { content } = await readTable({
    "part [10].tsv.gz": gzipSync("AMOUNT\tDay\tcode\tid\n-0.25\t2024-03-25\t12\t9007199254740993\n"),
    "part [2].csv": CLEAN.replace(/9007.*\n/, ""),
    _SUCCESS: "",
  });
  expect(content).toEqual(CONTENT);
});

test.each([
  ["123456789012345678901", "DECIMAL(38,0)"],
  ["+4930123456", "VARCHAR"],
  ["10.100.200.101", "VARCHAR"],
  ["01.50", "VARCHAR"],
  ["0.30000000000000004", "DOUBLE"],
  ["0.1234567890123456789", "DECIMAL(38,19)"],
  ["1.5e-7", "DOUBLE"],
  ["1.234", "DECIMAL(18,3)"],
  ["TRUE", "BOOLEAN", "true"],
  ["2024-01-02T03:04:05+02:00", "TIMESTAMP", "2024-01-02 01:04:05"],
  ["1/31/2024 3:04 PM", "TIMESTAMP", "2024-01-31 15:04:00"],
  [" NA ", "VARCHAR"],
])("%s is %s", async (text, type, value = text) => {
  expect(await read(`k,v\na,${text}\n`)).toEqual({ columns: ["k VARCHAR", `v ${type}`], rows: [["a", value]] });
});

test.each([
  ["k,v\na,1/1/2024\n\nb,01/02/2024\n", /t\.csv:4: "01\/02\/2024" in column "v" .*dateFormat/],
  ["k,v\na,31/01/2024\nb,30/01/2024\nc,01/31/2024\n", /:4: "01\/31\/2024"/],
  ["k,v\na,2024-01-31\nb,2024-02-30\n", /:3: "2024-02-30"/],
  ["k,v\na,31/01/24\n", /:2: "31\/01\/24".*dateFormat/],
  ["k,v\na,2024-01-31 00:00:00.123456789\n", /:2: .*VARCHAR/],
  ["k;v\na;1.234\n", /:2: "1.234".*decimal/],
  ['k,v\na,"1,234"\n', /:2: "1,234".*decimal/],
  ['k,v\n"1,5",1.234\n', /:2: "1,5" in column "k" may be a number, or a code/],
  ["k,v\na,2024.1.2\n", /:2: "2024.1.2".*VARCHAR/],
  ["k,v\na,1.23E+17\nb,123456789012345678\n", /:3: .*more digits/],
  ["k,v\na,1\nb\nc,3\n", /:3: "b" has fewer fields/],
  ["k,v\na,1\n  \nc,3\n", /:3: " {2}" has fewer fields/],
  ["k,v\na,1,9\nb,2\nc,3\n", /:2: "a,1,9" has more fields/],
  ['k,v\na,"1\nb,2\n', /:2: .*quote/],
  ["a,1\nb,2\n", /:1: "1" looks like a value/],
  ["a,true\nb,false\n", /:1: "true" looks like a value/],
  ["a,31 Jan 2024\nb,1 Feb 2024\n", /:1: "31 Jan 2024" looks like a value/],
  ["Ann,north\nBob,south\nCy,north\n", /:1: "north" is also a value.*state the names as columns/],
  ["name\nSmith, John\nDoe, Jane\n", /:2: .*one column, state a delimiter.*skip/],
  ["name\nAnn\nSmith; John\nDoe; Jane\nRoe; Al\n", /:3: .*one column/],
  ["amount\n1,5\n2,5\n", /:2: .*one column/],
  ["k,K\na,b\n", /two columns named "K"/],
  ["k,v\n", /no rows.*types/],
  ["", /no header/],
  [Buffer.from("k,v\na,CÔTE\n", "latin1"), /:2: .*UTF-8/],
  ["k,v\na,1.5\n", /:2: "1.5".*rounded as BIGINT/, { types: { v: "bigint" } }],
  ["k,v\na,300\n", /:2: "300".*TINYINT/, { types: { v: "TINYINT" } }],
  ["k,v\na,2024-01-02 03:04\n", /:2: .*TIMESTAMP/, { types: { v: "DATE" } }],
  ["k,value\na,1\n", /Did you mean "value"/, { types: { valeu: "INT" } }],
])("%j is refused", async (text, message, options) => {
  const error = await read(text, options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

const columnOf = (values, delimiter = ",") =>
  `k${delimiter}v\n${values.map((value) => `1${delimiter}"${value}"\n`).join("")}`;

test.each([
  [["1,2", "3,4", "7"], "DECIMAL(9,1)", "1.2"],
  [["1E5", "2E3", "12E10"], "DOUBLE", "100000"],
  [["101,102,103", "104"], "BIGINT", "101102103"],
  [["555 123 456"], "BIGINT", "555123456"],
  [["+49", "+1"], "BIGINT", "49"],
  [["1.10", "1.9", "2.0"], "DECIMAL(9,2)", "1.10"],
])("%j may be codes, so only a stated type makes them numbers", async (values, type, number) => {
  const [folder, cacheFolder] = [tempFolder({ "t.csv": columnOf(values) }), tempFolder()];
  const kept = await readTable(folder, { cacheFolder, textIfUnsure: true });
  expect(kept.content.rows.map(([, value]) => value)).toEqual(values);
  expect(kept.notes).toEqual([expect.stringContaining("t: Kept as text: v.")]);
  await expect(readTable(folder, { cacheFolder })).rejects.toThrow(
    `t.csv:2: "${values[0]}" in column "v" may be a number`,
  );
  expect((await readTable(folder, { types: { v: type } })).content.rows[0][1]).toBe(number);
});

test.each([
  [["1,2", "7"], ";", {}, "1.2"],
  [["1,2", "7"], ",", { decimal: "," }, "1.2"],
  [["1,234,567", "12"], ",", { decimal: "." }, "1234567"],
  [["1e5", "0.5"], ",", {}, "100000"],
  [["+5", "-3"], ",", {}, "5"],
  [["1.10", "1.25"], ",", {}, "1.10"],
  [["9.5", "10.50"], ",", {}, "9.50"],
  [["10.100.200.101", "192.168.100.200"], ";", { decimal: "," }, "10.100.200.101"],
])("%j split at %j with %j begins with %s", async (values, delimiter, options, first) => {
  expect((await read(columnOf(values, delimiter), options)).rows[0][1]).toBe(first);
});

test("a stated decimal mark does not turn grouped codes into numbers", async () => {
  await expect(read(columnOf(["555 123 456", "555 654 321"]), { decimal: "." })).rejects.toThrow("may be a number");
});

test("every assumption is told, from the cache too", async () => {
  const text = "Orders\n\nid;day;amount\n1;25.03.2024;1,5\n;;\n; ;\n";
  const [folder, cacheFolder] = [tempFolder({ "t.csv": text }), tempFolder()];
  for (const _ of ["converted", "cached"]) {
    expect(await readTable(folder, { cacheFolder })).toMatchObject({
      files: { rows: 1 },
      summary: [
        't: Line 3 is taken as the header, and what is above it is left out. The delimiter is taken to be ";". Types inferred from the values: id BIGINT, day DATE (day first), amount DECIMAL(18,1) (decimal comma).',
      ],
      notes: [expect.stringMatching(/^t: Left out 2 rows of only empty fields.*keepEmptyRows/)],
    });
  }
});

test.each([
  ["k,v\n1,2\n,\n", [null, null]],
  ["k\n1\n\n", [null]],
])("the row of NULLs in %j can be kept", async (text, row) => {
  expect(await readTable({ "t.csv": text }, { keepEmptyRows: true })).toMatchObject({
    content: { rows: [expect.anything(), row] },
    notes: [],
  });
});

test("an odd value far beyond any sample is named, and can be declared NULL", async () => {
  const text = `k,v\n${"a,1\n".repeat(100_000)}b,n/a\n`;
  await expect(read(text)).rejects.toThrow('t.csv:100002: "n/a" in column "v"');
  const { columns, rows } = await read(text, { nulls: ["n/a"] });
  expect([columns[1], rows.length, rows.at(-1)]).toEqual(["v BIGINT", 100_001, ["b", null]]);
});

test("a header alone is an empty table once its types are stated", async () => {
  const types = { k: "DATE", v: "INTEGER" };
  expect(await read("k,v\n", { types })).toEqual({ columns: ["k DATE", "v INTEGER"], rows: [] });
});

test.each([
  ["name\nSmith, John\nDoe, Jane\n", { delimiter: "|" }, [["Smith, John"], ["Doe, Jane"]]],
  ['name\n"Smith, John"\n', {}, [["Smith, John"]]],
  ["People\nlast,first\nDoe,Jane\n", { skip: 1 }, [["Doe", "Jane"]]],
  ["People\n\nlast,first\nDoe,Jane\n", {}, [["Doe", "Jane"]]],
  ["kind\nkind\n", { skip: 0 }, [["kind"]]],
  ["north\nnorth\n", { columns: ["region"] }, [["north"], ["north"]]],
])("the text in %j with %j keeps its rows", async (text, options, rows) => {
  expect((await read(text, options)).rows).toEqual(rows);
});

test("a header that nothing confirms is shown, from the cache too", async () => {
  const [folder, cacheFolder] = [tempFolder({ "day=2024-01-31/t.csv": "Ann,north\nBob,south\n" }), tempFolder()];
  for (const _ of ["converted", "cached"]) {
    expect((await readTable(folder, { cacheFolder })).notes).toEqual([
      expect.stringContaining('its header is a guess: "Ann,north"'),
    ]);
  }
  expect((await readTable(folder, { skip: 0 })).notes).toEqual([]);
  expect((await readTable({ "t.csv": CLEAN })).notes).toEqual([]);
});
