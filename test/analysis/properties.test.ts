import fc from "fast-check";
import { expect, test } from "vitest";
import { hodgesLehmann, holm, quantile, signedRankP } from "../../src/analysis/statistics.ts";
import { rankSumChances } from "../../src/analysis/unpaired.ts";
import { compareFamily } from "../../src/analysis/verdict.ts";
import { Duck } from "../../src/common/duckdb.ts";

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 100 });
const chance = fc.integer({ min: 1, max: 1000 }).map((n) => n / 1000);
const subsets = (items) => items.reduce((all, item) => all.flatMap((each) => [each, [...each, item]]), [[]]);

test("quantiles agree with DuckDB's", async () => {
  using duck = await Duck.open();
  const property = fc.asyncProperty(fc.array(fc.nat(1000), { minLength: 1 }), chance, async (values, share) => {
    const [[expected]] = await duck.rows(`SELECT quantile_cont(v, ${share}::DOUBLE) FROM unnest([${values}]) t(v)`);
    expect(quantile(values, share)).toBeCloseTo(Number(expected), 6);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test("Holm's correction is the closed Bonferroni test", () => {
  check(fc.array(chance, { minLength: 1, maxLength: 6 }), (ps) => {
    const bonferroni = (set) => Math.min(1, set.length * Math.min(...set.map((index) => ps[index])));
    const sets = subsets([...ps.keys()]);
    const closed = ps.map((_, index) => Math.max(...sets.filter((set) => set.includes(index)).map(bonferroni)));
    expect(holm(ps)).toEqual(closed);
  });
});

test("the interval holds just the shifts that the signed-rank test accepts", () => {
  const values = fc.uniqueArray(fc.nat(12), { minLength: 6, maxLength: 12 });
  check(values, fc.nat(4000), (powers, near) => {
    // No two of these lie equally far from the shift, so there are no ties.
    const [differences, shift] = [powers.map((power) => 2 ** power), near + 0.25];
    const { low, high } = hodgesLehmann(differences).interval;
    expect(signedRankP(differences.map((each) => each - shift)) > 0.05).toBe(low < shift && shift < high);
  });
});

test("the rank-sum distribution equals an enumeration of all orders", () => {
  const size = fc.integer({ min: 1, max: 5 });
  check(size, size, (m, n) => {
    const orders = subsets([...Array(m + n).keys()]).filter((ranks) => ranks.length === m);
    const statistics = orders.map((ranks) => ranks.reduce((u, rank, index) => u + rank - index, 0));
    const counts = [...rankSumChances(m, n)].map((each) => Math.round(each * orders.length));
    expect(counts).toEqual(Array.from({ length: m * n + 1 }, (_, u) => statistics.filter((each) => each === u).length));
  });
});

test("swapping two layouts inverts their ratio and their verdict", () => {
  const time = fc.integer({ min: 100, max: 160 });
  check(fc.array(fc.tuple(time, time), { minLength: 6, maxLength: 20 }), chance, (rounds, factor) => {
    const first = new Map(rounds.map(([ms], round) => [round, ms * (factor + 0.5)]));
    const second = new Map(rounds.map(([, ms], round) => [round, ms]));
    const [[forth], [back]] = [compareFamily([[first, second]]), compareFamily([[second, first]])];
    expect(forth.ratio * back.ratio).toBeCloseTo(1, 9);
    expect(back.verdict).toBe({ faster: "slower", slower: "faster" }[forth.verdict] ?? forth.verdict);
  });
});
