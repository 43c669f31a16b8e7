import { expect, test } from "vitest";
import { dialect as mpp } from "../../src/engines/mpp/dialect.ts";
import { dialect as spark } from "../../src/engines/spark/sql.ts";
import { requote } from "../../src/sql/requote.ts";

test("names and strings take the engine's quoting, and nothing else changes", () => {
  const sql = `SELECT "Order ""Date""", \`a\`\`b\`, 'it''s "x"', 'a\\', '', {{n}} -- "it's"\nFROM t`;
  const around = (string) => `SELECT \`Order "Date"\`, \`a\`\`b\`, ${string}, 'a\\\\', '', {{n}} -- "it's"\nFROM t`;
  expect(requote(sql, spark)).toBe(around(`'it\\'s "x"'`));
  expect(requote(sql, mpp)).toBe(around(`'it''s "x"'`));
});

test("pasted no-break and wide spaces become plain ones, except in names and strings", () => {
  const pasted = `SELECT\u00a0"a\u00a0b",\u3000'c\u00a0d'\r\n\u00a0\tFROM\u202ft`;
  expect(requote(pasted, mpp)).toBe("SELECT `a\u00a0b`, 'c\u00a0d'\r\n \tFROM t");
  expect(requote("SELECT $$a\u00a0b$$", mpp)).toBe("SELECT $$a\u00a0b$$");
});

test.each(["SELECT 'a", "SELECT 'a''", 'SELECT "a'])("%s is not closed for the user", (sql) => {
  expect(requote(sql, spark)).toBe(sql);
});
