import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { cli, readResults } from "../../support/cli.ts";
import { tempFolder } from "../../support/folders.ts";
import { localRequest } from "../row-servers/support.ts";

const TRIPS = `id,city,rider,began
1,Oslo,ada,2023-06-30 22:00:00
2,Oslo,bo,2023-07-01 03:00:00
3,Lima,cal,2023-07-01 12:00:00
4,Lima,di,2023-07-02 08:00:00
`;
const FIRST_RIDER =
  "SELECT city, rider FROM (SELECT *, row_number() OVER (PARTITION BY city) n FROM trips) x WHERE n = 1";

const wrongAs = (sql) => ({ reference: "baseline", variants: [{ layout: "reversed", sql }] });
const QUERIES = {
  instant: { sql: "SELECT now(), current_date, count(*) FROM trips WHERE began < localtimestamp" },
  zone: { sql: "SELECT count(*) FROM trips WHERE began >= TIMESTAMP WITH TIME ZONE '2023-07-01 00:00:00+00'" },
  spelling: {
    sql: "SELECT CAST(city AS CHAR(6)), array_agg(rider ORDER BY id), max(began) - min(began) FROM trips GROUP BY city",
  },
  tied: { reference: "baseline", sql: "SELECT rider FROM trips ORDER BY city LIMIT 1" },
  window: { reference: "baseline", sql: FIRST_RIDER },
  joined: { reference: "baseline", sql: "SELECT string_agg(rider, '+') FROM trips" },
  total: { sql: "SELECT count(*) FROM trips LIMIT 1", ...wrongAs("SELECT 3") },
  order: { sql: "SELECT rider FROM trips ORDER BY began", ...wrongAs("SELECT rider FROM trips ORDER BY began DESC") },
  cities: { sql: FIRST_RIDER, ...wrongAs("SELECT city, rider FROM trips WHERE id < 3") },
};

afterEach(() => vi.unstubAllEnvs());

test("a right layout is not blamed, and a wrong one does not pass, on a machine far from UTC", async () => {
  vi.stubEnv("TZ", "Pacific/Auckland");
  const layouts = { plain: {}, reversed: { tables: { trips: { columns: { back: "-id" }, sort: ["back"] } } } };
  const scenario = { dataset: { files: { trips: "trips.csv" } }, queries: QUERIES, layouts };
  const folder = tempFolder({ "s.yaml": JSON.stringify(scenario), "trips.csv": TRIPS });
  const out = join(folder, "run");
  const args = ["run", join(folder, "s.yaml"), "--engine", "postgres", "--rounds", "0", "--out", out];
  const { stderr } = await cli(args, { env: localRequest().env });

  const statuses = (name) =>
    readResults(out).flatMap(({ layout, query, status }) => (layout === name ? [[query, status]] : []));
  expect(statuses("plain"), stderr).toEqual(Object.keys(QUERIES).map((query) => [query, "ok"]));
  expect(Object.fromEntries(statuses("reversed"))).toEqual({
    instant: "ok",
    zone: "ok",
    spelling: "ok",
    tied: "ok",
    window: "unchecked",
    joined: "unchecked",
    total: "wrong-answer",
    order: "wrong-answer",
    cities: "wrong-answer",
  });
});
