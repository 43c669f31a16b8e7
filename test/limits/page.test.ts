import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { LIMITS } from "../../src/advisor/plan/unreadable.ts";
import { MAX_DDL_BYTES } from "../../src/advisor/tables/declared-layout.ts";
import { MAX_ROUNDS } from "../../src/analysis/verdict.ts";
import { MAX_JSON_DEPTH } from "../../src/common/json.ts";
import { MAX_CERTIFICATE_BYTES } from "../../src/common/text-file.ts";
import { MAX_COLUMNS } from "../../src/engines/ddl/read-table.ts";
import { MAX_DDL_TOKENS } from "../../src/engines/ddl/statements.ts";
import { MAX_RESULT_BYTES, MAX_RESULT_ROWS, VALUE_BYTES } from "../../src/engines/engine.ts";
import { EVIDENCE_LIMITS } from "../../src/engines/evidence-limits.ts";
import { MAX_README_BYTES } from "../../src/publish/marked-block.ts";
import { MAX_RECORD_BYTES } from "../../src/record/run-folder.ts";
import { MAX_TABLETS } from "../../src/run/capacity.ts";
import { MAX_ADVICE_BYTES } from "../../src/savings/changed-tables.ts";
import { MAX_LAYOUTS, MAX_QUERIES } from "../../src/scenario/load-scenario.ts";
import { MAX_PARTITIONS } from "../../src/scenario/resolve-partition.ts";
import { MAX_QUERY_FILES_BYTES } from "../../src/scenario/resolve-query.ts";
import { MAX_FILE_BYTES } from "../../src/scenario/scenario-file.ts";
import { MAX_BUCKETS } from "../../src/scenario/schema.ts";
import { YAML_LIMITS } from "../../src/scenario/yaml-index.ts";
import { SQL_LIMITS } from "../../src/sql/size.ts";
import { REMEMBERED_IDS } from "../../src/workload/audit-counter.ts";
import { MAX_RECORD_LENGTH } from "../../src/workload/audit-record.ts";
import { GROUP_LIMITS } from "../../src/workload/digest-groups.ts";
import { GZIP_LIMITS } from "../../src/workload/read-workload.ts";
import { MAX_SQL_FILE_BYTES, MAX_STATEMENTS } from "../../src/workload/sql-file.ts";
import { MAX_ROW_BYTES } from "../../src/workload/table-export.ts";

const UNITS = { "": 1, MB: 1e6, MiB: 2 ** 20 };

test("docs/limits.md states the limits that the code enforces", () => {
  const page = readFileSync(new URL("../../docs/limits.md", import.meta.url), "utf8");
  const rows = [...page.matchAll(/^\| (.+?) \| ([\d,]+) ?(\w*) \|/gm)];
  const stated = rows.map(([, what, digits, unit]) => [what, digits.replaceAll(",", "") * UNITS[unit]]);
  expect(Object.fromEntries(stated)).toEqual({
    "YAML file": MAX_FILE_BYTES,
    "YAML aliases": YAML_LIMITS.aliases,
    "YAML anchors and tags": YAML_LIMITS.entries,
    "Levels of YAML": YAML_LIMITS.nesting,
    "Entries of one list or mapping": YAML_LIMITS.entries,
    "Keys and values": YAML_LIMITS.values,
    "Characters in keys and values": YAML_LIMITS.characters,
    "Layouts, counting one for each entry of a list of bucket counts": MAX_LAYOUTS,
    Queries: MAX_QUERIES,
    "One query file": MAX_FILE_BYTES,
    "All query files, each as often as it is named": MAX_QUERY_FILES_BYTES,
    "Buckets of a partition": MAX_BUCKETS,
    "Partitions of a table": MAX_PARTITIONS,
    "Partitions × buckets of a table": MAX_TABLETS,
    "Timed rounds": MAX_ROUNDS,
    "Characters, with parameters filled in": SQL_LIMITS.characters,
    "Levels of brackets and `CASE`": SQL_LIMITS.nesting,
    "`SELECT`s, in a scenario": SQL_LIMITS.selects,
    "Words and symbols, in a scenario": SQL_LIMITS.tokens,
    "Words and symbols, in a workload": LIMITS.tokens,
    "Tables and subqueries in a workload's statement, with CTEs written out": LIMITS.relations,
    "Columns and expressions, likewise": LIMITS.parts,
    "Rows in an answer": MAX_RESULT_ROWS,
    [`Text of an answer, plus ${VALUE_BYTES} bytes a value`]: MAX_RESULT_BYTES,
    "Plan or profile, packed or unpacked": EVIDENCE_LIMITS.bytes,
    Lines: EVIDENCE_LIMITS.lines,
    "Characters on a line, where an escaped line break ends one": EVIDENCE_LIMITS.lineLength,
    "Operators, except in a run on Spark or DuckDB": EVIDENCE_LIMITS.operators,
    "Values in a PostgreSQL or StarRocks JSON": EVIDENCE_LIMITS.jsonValues,
    "Levels of JSON, also in `run.json` and `advice.json`": MAX_JSON_DEPTH,
    "SQL file": MAX_SQL_FILE_BYTES,
    "Statements in a SQL file": MAX_STATEMENTS,
    "Row of an export": MAX_ROW_BYTES,
    [`Times that a gzip file expands, once past ${GZIP_LIMITS.fromBytes / UNITS.MiB} MiB`]: GZIP_LIMITS.ratio,
    "Characters in a record": MAX_RECORD_LENGTH,
    "SQL digests": GROUP_LIMITS.digests,
    "Text and daily figures of all digests": GROUP_LIMITS.bytes,
    "Query ids remembered": REMEMBERED_IDS,
    "DDL file": MAX_DDL_BYTES,
    "Words and symbols in a DDL file": MAX_DDL_TOKENS,
    "Columns of a table in DDL": MAX_COLUMNS,
    "`run.json`, or another file of a run folder": MAX_RECORD_BYTES,
    "`advice.json`": MAX_ADVICE_BYTES,
    "The file of `publish --readme`": MAX_README_BYTES,
    "Certificate file": MAX_CERTIFICATE_BYTES,
  });
});
