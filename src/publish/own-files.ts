import { lstatSync, readdirSync, readFileSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { digest } from "../common/digest.ts";
import { InputError, messageOf } from "../common/errors.ts";
import { writeWhole } from "../common/output.ts";

/** Lists what was written, with digests: only a file that still has one of its digests is ours to change. */
const MANIFEST = ".layoutbench-site.json";
const manifestSchema = z.record(z.string().regex(/^([\w-]+\/)*\.?[\w-][\w.-]*$/), z.array(z.string()));
type Manifest = z.output<typeof manifestSchema>;

/** What has to change, found before anything is written. */
export interface Change {
  stale: boolean;
  apply(): void;
}

/** Git may have changed the line ends since. */
const digestOf = (text: string): string => digest(text.replaceAll("\r\n", "\n"));

const foldersOf = (file: string): string[] =>
  dirname(file) === "." ? [] : [...foldersOf(dirname(file)), dirname(file)];

/** A file's digest; undefined when its place is free, and null when a link or something else is in the way. */
function found(folder: string, file: string): string | null | undefined {
  for (const step of [...foldersOf(file), file]) {
    const entry = lstatSync(join(folder, step), { throwIfNoEntry: false });
    if (!entry) return undefined;
    if (!(step === file ? entry.isFile() : entry.isDirectory())) return null;
  }
  return digestOf(readFileSync(join(folder, file), "utf8"));
}

function readManifest(folder: string): Manifest {
  try {
    if (found(folder, MANIFEST) === undefined) return {};
    return manifestSchema.parse(JSON.parse(readFileSync(join(folder, MANIFEST), "utf8")));
  } catch (error) {
    const damaged = error instanceof SyntaxError || error instanceof z.ZodError;
    const cause = damaged ? `its ${MANIFEST} is damaged` : messageOf(error);
    throw new InputError(`Cannot publish to ${folder}: ${cause}. Give --out another folder.`);
  }
}

function remove(folder: string, file: string): void {
  rmSync(join(folder, file));
  for (const parent of foldersOf(file).toReversed()) {
    if (readdirSync(join(folder, parent)).length === 0) rmdirSync(join(folder, parent));
  }
}

/** Makes `files` the whole of what we keep in the folder, and leaves everything else in it alone. */
export function siteChange(folder: string, files: ReadonlyMap<string, string>): Change {
  const before = readManifest(folder);
  const isOurs = (file: string) => before[file]?.includes(found(folder, file) ?? "") ?? false;
  const changed = [...files].filter(([file, text]) => found(folder, file) !== digestOf(text));
  const blocked = changed.find(([file]) => found(folder, file) !== undefined && !isOurs(file));
  if (blocked) {
    throw new InputError(
      `${join(folder, blocked[0])} is in the way: layoutbench did not write what is there, or it was edited since. Move it, or give --out another folder.`,
    );
  }
  const dropped = Object.keys(before).filter((file) => !files.has(file) && isOurs(file));
  // A file of the user's that happens to be right, such as .nojekyll, stays the user's.
  const owned = [...files].filter(([file]) => isOurs(file) || found(folder, file) === undefined);
  const after = Object.fromEntries(owned.map(([file, text]) => [file, [digestOf(text)]]));
  const save = (manifest: Manifest) => writeWhole(join(folder, MANIFEST), `${JSON.stringify(manifest, null, 1)}\n`);

  return {
    stale: changed.length + dropped.length > 0,
    apply() {
      // Old and new both count as ours until the end, so that an interrupted publication can be repeated.
      const both = owned.map(([file, text]) => [file, [...(before[file] ?? []), digestOf(text)]]);
      save({ ...before, ...Object.fromEntries(both) });
      for (const [file, text] of changed) writeWhole(join(folder, file), text);
      for (const file of dropped) remove(folder, file);
      save(after);
    },
  };
}
