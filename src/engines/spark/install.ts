import { existsSync } from "node:fs";
import { mkdir, readdir, rename, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { OwnedProcess } from "../../cluster/owned-process.ts";
import { unlessAborted } from "../../cluster/waiting.ts";
import { createWorkFolder } from "../../cluster/work-folder.ts";
import { EngineFailure } from "../../common/errors.ts";
import { saysDiskFull } from "../../common/file-fault.ts";
import { inNumericOrder } from "../../common/lists.ts";
import type { EngineRequest, StartContext } from "../engine.ts";
import { versionMatches } from "../versions.ts";
import { findDamage, writeReceipt } from "./install-receipt.ts";

export interface Installation {
  home: string;
  version: string;
}

/** `SPARK_HOME`, a copy in the cache, or the conda client that will fetch one. */
export type Source = { how: string; version: string; home?: string; cached?: boolean; client?: string };

const installRoot = (cacheFolder: string) => join(cacheFolder, "engines", "spark");
const namesIn = (folder: string) => readdir(folder).catch((): string[] => []);

/** Undefined unless `home` is a Spark with a Thrift server. */
export async function installationAt(home: string): Promise<Installation | undefined> {
  const jars = await namesIn(join(home, "jars"));
  const version = jars.map((jar) => /^spark-hive-thriftserver_[\d.]+-(.+)\.jar$/.exec(jar)?.[1]).find(Boolean);
  return version && existsSync(join(home, "bin", "spark-class")) ? { home, version } : undefined;
}

/** The newest matching copy in the cache. */
export async function findInstalled(cacheFolder: string, wanted: string): Promise<Installation | undefined> {
  const [newest] = (await namesIn(installRoot(cacheFolder)))
    .filter((version) => versionMatches(version, wanted))
    .sort((a, b) => inNumericOrder(b, a));
  return newest === undefined ? undefined : installationAt(join(installRoot(cacheFolder), newest));
}

/** Where a noarch package lands depends on the client and on whether the environment has a Python. */
async function findPackage(prefix: string): Promise<Installation | undefined> {
  const libraries = (await namesIn(join(prefix, "lib"))).map((name) => join("lib", name, "site-packages"));
  const candidates = ["", "site-packages", ...libraries].map((folder) => join(prefix, folder, "pyspark"));
  return (await Promise.all(candidates.map(installationAt))).find(Boolean);
}

/** Installs in a work folder and renames the result into place, so that a copy in the cache is always whole. */
export async function install(
  client: string,
  wanted: string,
  { cacheFolder, env }: EngineRequest,
  { signal, notice, progress }: StartContext,
): Promise<Installation> {
  signal.throwIfAborted();
  const name = basename(client);
  notice(`Downloading Spark ${wanted} (about 450 MB) from conda-forge with ${name} into ${installRoot(cacheFolder)}`);
  progress(`Installing Spark ${wanted}`);
  const staging = await createWorkFolder(cacheFolder, "spark-install");
  const prefix = join(staging.path, "env");
  // conda, and mamba 1 with it, refuses to place a noarch package in an environment without Python.
  const packages = [`pyspark=${wanted}`, ...(name === "micromamba" ? [] : ["python"])];
  const args = ["install", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", "--no-deps"];
  // The client would keep a second copy of Spark in the home folder.
  const contained = {
    ...env,
    CONDA_PKGS_DIRS: join(staging.path, "packages"),
    CONDA_REGISTER_ENVS: "false",
    XDG_CACHE_HOME: staging.path,
    TMPDIR: staging.path,
  };
  // This file makes an empty environment. One that micromamba creates is listed in the home folder, whatever it is told.
  await mkdir(join(prefix, "conda-meta"), { recursive: true });
  await writeFile(join(prefix, "conda-meta", "history"), "");
  const installer = new OwnedProcess({
    name,
    program: client,
    args: [...args, ...packages],
    cwd: staging.path,
    env: contained,
  });
  try {
    const staged = (await unlessAborted(installer.ended, signal)) === 0 ? await findPackage(prefix) : undefined;
    if (!staged || !versionMatches(staged.version, wanted)) {
      const fix = saysDiskFull(installer.log)
        ? "The disk is full. Free some space"
        : "Check the network, pick a version that conda-forge has of pyspark";
      throw new EngineFailure(
        `${name} could not install Spark ${wanted}. ${fix}, or set SPARK_HOME. Its output ends:\n${installer.log}`,
      );
    }
    const home = join(installRoot(cacheFolder), staged.version);
    await mkdir(dirname(home), { recursive: true });
    await writeReceipt(staged.home, signal);
    if (existsSync(home) && (await findDamage(home, signal))) {
      // It goes with the work folder. Another run may have moved it first.
      await rename(home, join(staging.path, "damaged")).catch(() => {});
    }
    await rename(staged.home, home).catch(async (error) => {
      // Another run may have finished the same install first.
      if (!(await findDamage(home, signal))) return;
      throw new EngineFailure(`Could not put Spark in ${home} (${error.code}). Delete that folder and try again.`);
    });
    return { home, version: staged.version };
  } finally {
    await installer.kill();
    await staging.remove();
  }
}

/** Where Spark is, once it is installed. A damaged copy in the cache is installed again. */
export async function sparkHome(
  { home, cached, client, version }: Source,
  request: EngineRequest,
  context: StartContext,
): Promise<string> {
  const damage = home && cached ? await findDamage(home, context.signal) : undefined;
  if (home && !damage) return home;
  const damaged = `The Spark in ${home} is damaged: ${damage}.`;
  if (!client) throw new EngineFailure(`${damaged} Put micromamba, mamba or conda on the PATH, or set SPARK_HOME.`);
  if (damage) context.notice(damaged);
  return (await install(client, version, request, context)).home;
}
