import fc from "fast-check";
import { expect, test } from "vitest";
import { planQuery } from "../../../src/advisor/plan/plan-query.ts";
import { Unreadable } from "../../../src/advisor/plan/unreadable.ts";
import { reportingQueries, reportingTables } from "../reporting-workload.ts";
import { checkFields, plan } from "./support.ts";

const fill = (templates, parts) =>
  fc
    .tuple(fc.constantFrom(...templates), fc.record(parts))
    .map(([template, values]) => template.replace(/\$(\w)/g, (_, name) => values[name]));

/** Valid queries with the columns k and v. */
function queries(depth) {
  const scans = fc.constantFrom(
    "SELECT k, x v FROM db.a",
    "SELECT db.b.k, y v FROM internal.db.b",
    "SELECT k, z + 1 v FROM `db`.c",
  );
  if (depth === 0) return scans;
  const inner = fc.oneof(scans, queries(depth - 1), queries(depth - 1));
  const condition = fill(
    [
      "l.k = 1",
      "l.v IS NULL OR l.k > 2",
      "l.v + 1 IN (SELECT k FROM ($Q) s)",
      "NOT EXISTS (SELECT 1 FROM ($Q) s WHERE s.k = l.k AND s.v <> l.v)",
      "l.k = 2 OR EXISTS (SELECT 1 FROM ($Q) s WHERE s.k = l.v)",
      "l.v > (SELECT sum(v) FROM ($Q) s WHERE s.k + 1 = l.k)",
    ],
    { Q: inner },
  );
  return fill(
    [
      "SELECT l.k, r.v FROM ($L) l $J ($R) r ON l.k = r.k WHERE $C",
      "SELECT k, l.v * r.v v FROM ($L) l $J ($R) r USING (k)",
      "SELECT r.* FROM ($L) l $J ($R) r ON l.v + 1 = r.k AND ($C)",
      "SELECT k, count(DISTINCT v + 1) v FROM ($L) l WHERE $C GROUP BY ROLLUP (k)",
      "SELECT k, v FROM ($L) l GROUP BY 1, 2 HAVING $C",
      "SELECT k, rank() OVER (PARTITION BY v % 2 ORDER BY k) v FROM ($L) l",
      "SELECT DISTINCT k, CASE WHEN $C THEN 1 END v FROM ($L) l ORDER BY v LIMIT 5",
      "($L) $S ($R)",
      "WITH b AS ($L) SELECT l.k, r.k v FROM b l, b r, db.b WHERE l.v = r.v AND ($C)",
    ],
    {
      L: inner,
      R: inner,
      C: condition,
      J: fc.constantFrom("JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"),
      S: fc.constantFrom("UNION", "UNION ALL", "EXCEPT", "INTERSECT"),
    },
  );
}

test("valid queries plan, use only fields produced beneath, and lose their databases", async () => {
  const property = fc.asyncProperty(queries(3), async (sql) => {
    const planned = await plan(sql);
    checkFields(planned);
    expect(planned.select).not.toMatch(/db|internal/);
  });
  await fc.assert(property, { seed: 1, numRuns: 40, endOnFailure: true });
});

test("a damaged query plans soundly or is unreadable", async () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.boolean()), { minLength: 1, maxLength: 2 });
  const property = fc.asyncProperty(fc.constantFrom(...reportingQueries), edits, async ({ sql }, changes) => {
    const words = sql.match(/\w+|\S/g);
    for (const [at, from, drop] of changes) words[at % words.length] = drop ? "" : words[from % words.length];
    await planQuery(words.join(" "), reportingTables, null).then(checkFields, (error) =>
      expect(error).toBeInstanceOf(Unreadable),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 60, endOnFailure: true });
});
