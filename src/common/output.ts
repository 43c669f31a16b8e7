import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { InputError, messageOf } from "./errors.ts";
import { fileFault } from "./file-fault.ts";

function writing(path: string, work: () => void): void {
  try {
    work();
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw fileFault(error, path) ?? new InputError(`Cannot write ${path} (${messageOf(error)}). Use another path.`);
  }
}

/** That files can be put in the folder, once it is made. Like all checks here it creates nothing. */
export function checkWritable(folder: string): void {
  let nearest = resolve(folder);
  while (!existsSync(nearest) && dirname(nearest) !== nearest) nearest = dirname(nearest);
  // With the slash, a file fails as "not a directory".
  writing(folder, () => accessSync(`${nearest}/`, constants.W_OK | constants.X_OK));
}

export function checkNewFolder(folder: string): void {
  checkWritable(folder);
  // Files are joined to the path, so "" and "missing/.." mean the working folder.
  const place = resolve(folder);
  writing(folder, () => {
    if (existsSync(place) && readdirSync(place).length > 0) {
      throw new InputError(`Cannot use ${folder || place}: it is not empty. Give --out a new folder.`);
    }
  });
}

export function checkNewFile(path: string, option: string): void {
  if (existsSync(path)) throw new InputError(`Cannot use ${path}: it exists already. Give ${option} a new file.`);
  checkWritable(dirname(path));
}

/** Exclusive, so that of two commands given one path only the first gets it. */
export function writeNewFile(path: string, text: string): void {
  writing(path, () => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, "", { flag: "wx" });
  });
  try {
    if (text !== "") writeWhole(path, text);
  } catch (error) {
    rmSync(path);
    throw error;
  }
}

/** Whole or not at all, so that a kill or a full disk leaves the last good version. */
export function writeWhole(path: string, text: string): void {
  const partial = join(dirname(path), `.${basename(path)}.${process.pid}.partial`);
  writing(path, () => {
    mkdirSync(dirname(path), { recursive: true });
    try {
      writeFileSync(partial, text, { mode: statSync(path, { throwIfNoEntry: false })?.mode });
      renameSync(partial, path);
    } catch (error) {
      if (existsSync(partial)) rmSync(partial);
      throw error;
    }
  });
}
