import { expect, test } from "vitest";
import { rank } from "../../src/analysis/ranking.ts";

const entrant = (name, timeOf, physical = name) => ({
  name,
  physical,
  series: [new Map(Array.from({ length: 12 }, (_, round) => [round, timeOf(round)]))],
});
const standings = (...candidates) => rank(candidates, "base").map(({ name, leads }) => `${name} ${leads}`);

test("a baseline that a steady rival beats is not tied with a noisy leader", () => {
  const noisy = entrant("noisy", (round) => (round % 3 === 0 ? 200 : 40) + round);
  expect(
    standings(
      entrant("base", () => 100),
      noisy,
      entrant("steady", () => 94),
    ),
  ).toEqual(["noisy true", "steady true", "base false"]);
});

test("a layout that is physically the leader is tied with it, whatever their times", () => {
  expect(
    standings(
      entrant("base", () => 100),
      entrant("a", () => 50, "x"),
      entrant("b", () => 70, "x"),
    ),
  ).toEqual(["a true", "b true", "base false"]);
});
