import { execFile } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { chown, mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { type Command, OPEN_FOLDER, OwnedProcess, Servers } from "../../cluster/owned-process.ts";
import { freePorts, LOOPBACK } from "../../cluster/ports.ts";
import { unlessAborted } from "../../cluster/waiting.ts";
import { createWorkFolder } from "../../cluster/work-folder.ts";
import { EngineFailure } from "../../common/errors.ts";
import type { EngineRequest } from "../engine.ts";
import type { Dbms, Installation, Launch, Launched, ServerFolder } from "./dbms.ts";
import { unprivilegedUser } from "./installed.ts";

const SECRET_FILE = "secret";

/** Each server is a process with a folder of its own, inside one that only this user can enter. */
export async function launchLocal(
  dbms: Dbms,
  { program }: Installation,
  { titles, password, settings }: Launch,
  { cacheFolder, env }: EngineRequest,
  signal: AbortSignal,
): Promise<Launched> {
  const { local } = dbms;
  const user = await unprivilegedUser(dbms);
  const work = await createWorkFolder(cacheFolder, dbms.name);
  const servers = new Servers();
  const folderOf = (index: number) => join(work.path, String(index));
  const descriptors: number[] = [];

  const homeOf = (index: number): ServerFolder => ({
    program,
    path: user ? OPEN_FOLDER : folderOf(index),
    secretFile: SECRET_FILE,
  });
  const placeOf = (index: number) => ({
    name: titles[index] ?? dbms.title,
    cwd: user ? "/" : folderOf(index),
    // Nothing else of the user's, so that no PG… or MYSQL_… variable and no file of theirs is read.
    env: {
      PATH: `${env.PATH ?? ""}:/usr/bin:/bin`.replace(/^:/, ""),
      LC_ALL: "C",
      TZ: "UTC",
      TMPDIR: homeOf(index).path,
    },
    user,
    openFolder: descriptors[index],
  });
  const complete = async (command: Command, until: AbortSignal) => {
    const step = new OwnedProcess(command);
    const end = await unlessAborted(step.ended, until).finally(() => step.kill());
    if (end !== 0)
      throw new EngineFailure(`${command.name} could not be set up (${end}). Its output ends:\n${step.log}`);
  };

  let stopped: Promise<void> | undefined;
  const tearDown = async () => {
    await servers.stop();
    for (const index of servers.failure.aborted ? titles.keys() : []) {
      const step = local.clearUp?.(homeOf(index));
      if (step) await complete({ ...placeOf(index), ...step }, AbortSignal.timeout(10_000)).catch(() => {});
    }
    for (const descriptor of descriptors) closeSync(descriptor);
    await work.remove();
  };
  const stop = () => (stopped ??= tearDown());

  try {
    await mkdir(folderOf(0), { mode: 0o700 });
    await writeFile(join(folderOf(0), SECRET_FILE), local.secret(password), { mode: 0o600 });
    if (user) {
      for (const path of [join(folderOf(0), SECRET_FILE), folderOf(0)]) await chown(path, user.uid, user.gid);
      descriptors.push(openSync(folderOf(0), "r"));
    }
    await complete({ ...placeOf(0), ...(await local.initialise(homeOf(0))) }, signal);
    for (let index = 1; index < titles.length; index++) {
      // Several times quicker than initialising again. Node's own copy would not keep the owner.
      await promisify(execFile)("cp", ["-Rp", folderOf(0), folderOf(index)]);
      if (user) descriptors.push(openSync(folderOf(index), "r"));
      signal.throwIfAborted();
    }
    const ports = Object.values(await freePorts(...titles));
    for (const [index, port] of ports.entries()) {
      servers.start({ ...placeOf(index), ...local.serve(homeOf(index), port, settings) });
    }
    return {
      nodes: ports.map((port) => ({
        login: { host: LOOPBACK, port, user: dbms.url.user, password },
        peer: { host: LOOPBACK, port },
      })),
      where: "on this machine",
      privateText: new Map([[work.path, "<work>"]]),
      failure: servers.failure,
      async ready() {
        for (const index of titles.keys()) await rm(join(folderOf(index), SECRET_FILE));
      },
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
