import { openTables } from "../../../src/advisor/tables/open-tables.ts";
import { tempFolder } from "../../support/folders.ts";

export function open(source, names, cacheFolder = tempFolder()) {
  const signal = new AbortController().signal;
  return openTables(source, { names: names.map((name) => name.split(".")), cacheFolder, signal, update() {} });
}
