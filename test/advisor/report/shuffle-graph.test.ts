import { expect, test } from "vitest";
import { shuffleGraphs } from "../../../src/advisor/report/shuffle-graph.ts";

const key = (table, ...columns) => ({ table, columns });
const move = (bytes, from, to = [], more = {}) => ({ operator: "join", kind: "shuffle", bytes, from, to, ...more });
const query = (name, runs, before, after = []) => ({ name, runs, before, after, fromLog: false });
const tables = [
  { name: "a", rows: 9 },
  { name: "b", rows: 1 },
];

test("edges are runs × bytes, counted once, in components of the tables that shown edges connect", () => {
  const small = move(1, [key("c", "k")], [key("a", "x")], { kind: "broadcast" });
  const { before, after } = shuffleGraphs(
    [
      query("one", 2, [move(100, [key("a", "y", "x")], [key("b", "x", "y")]), small], [small]),
      query("two", 3, [move(100, [key("a", "x", "y")], [key("b", "x", "y")])]),
      query("three", 1, [
        move(40, [key("b", "z"), key("a", "z")], [], { operator: "aggregate" }),
        move(70, [key("c", "k")], [], { operator: "window" }),
      ]),
    ],
    tables,
  );
  expect(before).toMatchObject({
    bytes: 612,
    minEdgeBytes: 3,
    components: [
      {
        tables: ["a", "b"],
        bytes: 540,
        edges: [
          { from: key("a", "x", "y"), bytes: 500, queries: ["two", "one"] },
          { from: key("a", "z"), to: null, bytes: 40 },
        ],
      },
      { tables: ["c"], bytes: 70 },
    ],
    hidden: [{ kind: "broadcast", bytes: 2 }],
  });
  expect(after).toMatchObject({ bytes: 2, minEdgeBytes: 3, components: [] });
});

test("the threshold rises until the graph can be drawn", () => {
  const moves = Array.from({ length: 100 }, (_, index) => move(index + 1, [key("a", `c${index}`)]));
  const { before } = shuffleGraphs([query("wide", 1, moves)], tables, 0);
  expect([before.minEdgeBytes, before.components[0].edges.length, before.hidden.length]).toEqual([21, 80, 20]);
});
