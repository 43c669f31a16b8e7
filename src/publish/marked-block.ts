import { readFileSync, realpathSync } from "node:fs";
import { InputError } from "../common/errors.ts";
import { writeWhole } from "../common/output.ts";
import { readTextFile } from "../common/text-file.ts";
import type { Change } from "./own-files.ts";

const START = "<!-- layoutbench:start -->";
const END = "<!-- layoutbench:end -->";
export const MAX_README_BYTES = 20_000_000;

function findMarker(text: string, marker: string, path: string): number {
  // One in backticks is prose about the marker.
  const places = [...text.matchAll(new RegExp(`(?<!\`)${marker}`, "g"))].map(({ index }) => index);
  const [place] = places;
  if (place === undefined) {
    throw new InputError(`${path} has no ${marker}. Put these two lines where the tables belong:\n${START}\n${END}`);
  }
  if (places.length > 1) {
    const lines = places.map((index) => text.slice(0, index).split("\n").length);
    throw new InputError(
      `${path} has ${marker} more than once, on lines ${lines.join(", ")}. Keep one pair of markers.`,
    );
  }
  return place;
}

/** Puts a block between the file's markers, with the file's own line ends. It is made once the file is found sound. */
export function blockChange(path: string, block: () => string): Change {
  // This refuses what is not UTF-8. Its result has lost the byte order mark and line ends, which must stay.
  readTextFile(path, MAX_README_BYTES);
  const text = readFileSync(path, "utf8");
  const from = findMarker(text, START, path) + START.length;
  const to = findMarker(text, END, path);
  if (to < from) throw new InputError(`${path} has ${END} before ${START}. Swap them.`);
  const lineEnd = (/\r\n?|\n/.exec(text.slice(from) + text) ?? ["\n"])[0];
  const inside = `\n\n${block()}\n\n`.replaceAll("\n", lineEnd);
  const stale = inside !== text.slice(from, to);
  return {
    stale,
    apply() {
      if (stale) writeWhole(realpathSync(path), text.slice(0, from) + inside + text.slice(to));
    },
  };
}
