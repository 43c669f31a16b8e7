import { expect, test } from "vitest";
import { broadcastBytes } from "../../../src/engines/spark/broadcasts.ts";

const piece = (id, number, size) =>
  `Block broadcast_${id}_piece${number} stored as bytes in memory (estimated size ${size}`;
const log = [
  "Receiving nodes: 3",
  ...[
    [0, piece(1, 0, "40.0 KiB")],
    [0, "Created broadcast 1"],
    [0, "Starting job"],
    [1, "Starting job"],
    [0, piece(4, 0, "4.0 MiB")],
    [1, piece(5, 0, "500.0 B")],
    [0, piece(4, 1, "1.0 KiB")],
    [1, "Created broadcast 5"],
    [0, "Created broadcast 4"],
  ].map(([thread, event]) => `broadcast-exchange-${thread}: ${event}`),
].join("\n");
const exchanges = (count) => Array(count).fill({ kind: "exchange", distribution: "broadcast" });

test("each relation's pieces count once a node, and a scan's configuration does not", () => {
  expect(broadcastBytes({ "broadcasts.txt": log }, exchanges(2))).toBe(3 * (4 * 1024 ** 2 + 1024 + 500));
});

test("a broadcast that the log lacks is unknown", () => {
  expect(broadcastBytes({ "broadcasts.txt": log }, exchanges(3))).toBeNull();
  expect(broadcastBytes({ "plan.txt": "BroadcastExchange (4)" }, exchanges(1))).toBeNull();
  expect(broadcastBytes({ "plan.txt": "Exchange (4)" }, [])).toBe(0);
});
