import { execFile } from "node:child_process";
import { readdir, realpath } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { findProgram } from "../../cluster/machine.ts";
import type { Command } from "../../cluster/owned-process.ts";
import { inNumericOrder } from "../../common/lists.ts";
import type { Dbms, Installation } from "./dbms.ts";

const run = promisify(execFile);

/** Whom its programs run as, where that cannot be this user. */
export async function unprivilegedUser({ local }: Dbms): Promise<Command["user"]> {
  if (!local.refusesRoot || process.getuid?.() !== 0) return undefined;
  const id = async (flag: string) =>
    Number((await run("id", [flag, "nobody"], { env: { PATH: "/usr/bin:/bin" } })).stdout);
  return { uid: await id("-u"), gid: await id("-g") };
}

async function expand(pattern: string): Promise<string[]> {
  const [, parent, start = "", rest = ""] = pattern.match(/^(.*)\/([^/]*)\*(.*)$/) ?? [];
  if (!parent) return [pattern];
  const names = await readdir(parent).catch(() => []);
  return names.filter((name) => name.startsWith(start)).map((name) => join(parent, name, rest));
}

/** Those that run: first the ones on the PATH and in the conda environment, in order, then the others, newest first. */
export async function findInstallations(dbms: Dbms, env: NodeJS.ProcessEnv): Promise<Installation[]> {
  const { program: name, folders, version } = dbms.local;
  const user = await unprivilegedUser(dbms);
  const seen = new Set<string>();
  const within = async (places: string[]) => {
    const found: Installation[] = [];
    for (const place of places) {
      const link = await findProgram(name, place);
      const program = link && (await realpath(link));
      if (!program || seen.has(program)) continue;
      seen.add(program);
      const args = dbms.local.versionArgs;
      const output = await run(program, args, { ...user, cwd: "/", env: {}, timeout: 20_000 }).catch(() => undefined);
      const number = output?.stdout.match(version)?.[1];
      if (number) found.push({ program, version: number });
    }
    return found;
  };
  const chosen = await within([
    ...(env.PATH ?? "").split(delimiter),
    ...(env.CONDA_PREFIX ? [join(env.CONDA_PREFIX, "bin")] : []),
  ]);
  const others = await within((await Promise.all(folders.map(expand))).flat());
  return [...chosen, ...others.sort((a, b) => inNumericOrder(b.version, a.version))];
}
