import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { findRuntime } from "../../src/cluster/containers/runtime.ts";
import { findProgram } from "../../src/cluster/machine.ts";

/** What start scripts commonly call. */
const BASICS = "bash sh env cat sed grep head tail hostname dirname mkdir ln rm sleep".split(" ");

/** The runtime that the environment gives. Without one the suite fails; it never skips. */
export const testRuntime = () => findRuntime(process.env);

function librariesOf(binaries) {
  const listing = execFileSync("sh", ["-c", 'ldd "$@" || true', "sh", ...binaries], {
    encoding: "utf8",
    stdio: "pipe",
  });
  return [...listing.matchAll(/(\/\S+) \(0x/g)].map(([, path]) => path);
}

/**
 * Imports an image of one layer from this machine's files, so Linux only. Nothing is downloaded.
 * - `programs`: names on the PATH or absolute paths, copied with their libraries. A shell and its basics are always there.
 * - `librariesFor`: native add-ons, whose system libraries are copied.
 * - `paths`: files and folders, copied to the same place. Links are followed.
 * - `copies`: `{ "/in/the/image": "/local/file/or/folder" }`.
 * - `files`: `{ "/in/the/image": "text" }`. A text that starts with `#!` is executable.
 * - `changes`: Dockerfile instructions, such as `ENV A=b`, `USER 185` or `ENTRYPOINT ["x"]`.
 * Returns a function that removes the image.
 */
export async function importImage(
  name,
  { programs = [], librariesFor = [], paths = [], copies = {}, files = {}, changes = [] } = {},
) {
  const { docker } = await testRuntime();
  const binaries = await Promise.all(
    [...BASICS, ...programs].map(async (program) => {
      const path = program.startsWith("/") ? program : await findProgram(program, process.env.PATH);
      if (!path) throw new Error(`The test image needs ${program} on the PATH.`);
      return path;
    }),
  );
  const staged = mkdtempSync(join(tmpdir(), "layoutbench-image-"));
  try {
    const place = (path) => {
      mkdirSync(dirname(join(staged, path)), { recursive: true });
      return join(staged, path);
    };
    for (const [path, content] of Object.entries(files)) {
      writeFileSync(place(path), content, { mode: content.startsWith("#!") ? 0o755 : 0o644 });
    }
    for (const [path, source] of Object.entries(copies)) symlinkSync(source, place(path));
    mkdirSync(place("/tmp"), { recursive: true });
    chmodSync(place("/tmp"), 0o1777);
    chmodSync(staged, 0o755);

    const local = new Set([
      "/bin/sh",
      "/bin/bash",
      ...binaries,
      ...librariesOf(binaries),
      ...librariesOf(librariesFor).filter((path) => !path.includes("node_modules")),
      ...paths,
    ]);
    const members = [...local].map((path) => path.slice(1));
    const options = [
      "--create",
      "--dereference",
      "--hard-dereference",
      "--ignore-failed-read",
      "--owner=0",
      "--group=0",
    ];
    const tar = spawn("tar", [...options, "-C", staged, ".", "-C", "/", ...members], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    const ended = once(tar, "exit");
    const folders = new Set([...binaries.map(dirname), "/usr/bin", "/bin"]);
    const query = { repo: name, changes: [`ENV PATH=${[...folders].join(":")}`, ...changes].join("\n") };
    const answer = await text(await docker.importImage(tar.stdout, query));
    const [code] = await ended;
    if (code !== 0 || answer.includes('"error"'))
      throw new Error(`Could not import ${name}: tar gave ${code}. ${answer}`);
  } finally {
    rmSync(staged, { recursive: true });
  }
  return () => docker.getImage(name).remove({ force: true });
}
