import { expect, test } from "vitest";
import { diffPlans } from "../../src/compare/plan-diff.ts";
import { COLOCATED, hashed, join, planOf, SHUFFLED, scan } from "./made-up.ts";

test("ids and figures are no difference", () => {
  const after = planOf(join("colocate", scan("sales", 99), scan("returns", 7)), 40);
  expect(diffPlans(planOf(COLOCATED), after)).toEqual({ lines: [], exchangesAppeared: [], exchangesWent: [] });
});

test("an exchange that goes is named, and what was below it is not marked", () => {
  expect(diffPlans(planOf(SHUFFLED), planOf(join("shuffle", scan("sales"), hashed("j", scan("returns")))))).toEqual({
    lines: [
      "  join (shuffle, inner) on k = j",
      "-   hash exchange on k",
      "    Scan sales",
      "    hash exchange on j",
      "      Scan returns",
    ],
    exchangesAppeared: [],
    exchangesWent: ["hash exchange on k over sales"],
  });
});

test("sides that swap change the plan, but no exchange", () => {
  const diff = diffPlans(planOf(SHUFFLED), planOf(join("shuffle", SHUFFLED[2], SHUFFLED[1])));
  expect(diff).toMatchObject({ exchangesAppeared: [], exchangesWent: [] });
  expect(diff.lines).not.toEqual([]);
});

test("the same operators in another shape differ", () => {
  const union = { kind: "other" };
  const diff = diffPlans(
    planOf([union, [union, scan("a"), scan("b")]]),
    planOf([union, [union, scan("a")], scan("b")]),
  );
  expect(diff.lines.slice(-2)).toEqual(["-     Scan b", "+   Scan b"]);
});

test("an operator that feeds two others is opened once", () => {
  const shared = planOf(join("shuffle", hashed("k", scan("sales"))));
  shared.operators[0].inputs.push("1");
  const { lines, exchangesAppeared } = diffPlans(planOf(COLOCATED), shared);
  expect(lines).toContain("+   hash exchange on k (reused)");
  expect(exchangesAppeared).toEqual(["hash exchange on k over sales"]);
});

test("an unknown plan has no diff", () => {
  expect(diffPlans({ operators: [] }, planOf(SHUFFLED))).toBeNull();
});
