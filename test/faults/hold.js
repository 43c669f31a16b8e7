// Given to `node --import`: stops layoutbench at each point in HOLD_AT, says so on descriptor 3, and goes on at an answer.
// A text is a line of progress. A number is that many whole rounds, and one sample of the next.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const points = JSON.parse(process.env.HOLD_AT);

function hold() {
  points.shift();
  fs.writeSync(3, "\n");
  fs.readSync(3, Buffer.alloc(1));
}

const write = process.stderr.write.bind(process.stderr);
process.stderr.write = (text, ...rest) => {
  const written = write(text, ...rest);
  if (typeof points[0] === "string" && String(text).includes(points[0])) hold();
  return written;
};

const { renameSync } = fs;
fs.renameSync = (from, to) => {
  renameSync(from, to);
  if (typeof points[0] !== "number" || !to.endsWith("run.json")) return;
  const { cells } = JSON.parse(fs.readFileSync(to, "utf8"));
  if (cells.some(({ samples }) => samples.length > points[0])) hold();
};
syncBuiltinESMExports();
