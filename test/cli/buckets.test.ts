import { expect, test } from "vitest";
import { cli } from "../support/cli.ts";

const buckets = (line) => cli(["buckets", ...line.split(" ")]);

test.each([
  ["--rule argodb --disks 12", 61],
  ["--disks 12", 61],
  ["--rule argodb --raw-size 38.1GB --partitions 20", 13],
  ["--rule argodb --raw-size 38.1 GiB --partitions 20 --disks 12", 13],
  ["--engine spark --raw-size 3.2GB", 23],
  ["--engine spark --raw-size 3.2GB --target-size 100 MB", 11],
  ["--engine spark --raw-size 38.1GB 3.2GB --partitions 20 1", 13],
  ["--engine spark --raw-size 3.2GB,38.1GB --partitions 1 20", 13],
  ["--engine spark --raw-size 38.1GB --partitions 20 --raw-size 3.2GB", 13],
  ["--engine doris --raw-size 300GB --nodes 12", 96],
  ["--engine doris --rule argodb --raw-size 3.2GB", 23],
  ["--engine starrocks --raw-size 1GB --nodes 12", 12],
  ["--rule starrocks --raw-size 300GB 1GB --nodes 3", 21],
  ["--rule starrocks --raw-size 300GB --nodes 12 --distinct 50", 48],
])("%s gives %i", async (line, expected) => {
  expect(JSON.parse((await buckets(`${line} --json`)).stdout).buckets).toBe(expected);
});

test("shows its arithmetic, and what an uneven count costs", async () => {
  const { steps, nodeImbalance } = JSON.parse(
    (await buckets("--rule argodb --raw-size 38.1GB --partitions 20 --nodes 12 --json")).stdout,
  );
  expect(steps[0]).toBe(
    "38.1 GB raw ÷ 3 for compression ÷ 20 partitions ÷ 50 MB = 13; rounded, 13; up to a prime, 13.",
  );
  expect(nodeImbalance).toBeCloseTo(24 / 13);
  expect((await buckets("--rule starrocks --nodes 12 --buckets 13")).stdout.replace(/\s+/g, " ")).toContain(
    "With 13 buckets on 12 nodes, 1 node holds 2 and the rest 1. The busiest node has 1.85 times",
  );
});

test.each([
  ["--raw-size 1GB", "--rule"],
  ["--rule argodb", "--raw-size"],
  ["--rule starrocks", "--nodes"],
  ["--rule starrocks --disks 12", "does not count disks"],
  ["--engine duckdb --disks 12", "duckdb"],
  ["--rule argodb --raw-size 38.1", "no unit"],
  ["--rule argodb --raw-size 38,1GB", "comma"],
  ["--rule argodb --raw-size 38.1GB 3.2GB --partitions 20", "one for each"],
  ["--rule argodb --raw-size 38.1GB --partitions 20 1", "one for each"],
  ["--rule argodb --raw-size 1000PB --target-size 1B", "more than 100,000"],
  ["--rule starrocks --raw-size 1000PB", "more than 100,000"],
  ["--rule argodb --raw-size 1GB --compression 0.3", "1 or more"],
])("refuses %s", async (line, cause) => {
  expect(await buckets(line)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(cause) });
});
