import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { waitFor } from "../../../src/cluster/waiting.ts";
import { imageFor } from "../../../src/engines/spark/container-plan.ts";
import { findInstalled, install, sparkHome as readyHome } from "../../../src/engines/spark/install.ts";
import { findPrerequisites } from "../../../src/engines/spark/prerequisites.ts";
import { memoryNeeded, sizeCluster, sizeContainers } from "../../../src/engines/spark/sizing.ts";
import { spark } from "../../../src/engines/spark/spark-engine.ts";
import { DAMAGES } from "../../support/damage.ts";
import { context } from "./harness.ts";

let root = "";
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "spark install "));
});
afterEach(() => rmSync(root, { recursive: true }));

function script(path, body = "") {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), `#!/bin/sh\n${body}`, { mode: 0o755 });
  return join(root, path);
}
const java = (major, folder = "bin") =>
  script(`${folder}/java`, `printf '  java.home = /jdk\\n  java.specification.version = ${major}\\n' >&2`);
function sparkHome(path, version) {
  script(`${path}/bin/spark-class`);
  script(`${path}/jars/spark-hive-thriftserver_2.13-${version}.jar`);
  return join(root, path);
}
/** A stand-in for a conda client, which puts Spark 4.0.1 in `folder` of the prefix and then runs `after`. */
function client(folder, after = "") {
  const copy = `mkdir -p "$5/${folder}" && cp -R "${sparkHome("package", "4.0.1")}" "$5/${folder}/pyspark"`;
  return script("bin/conda", `${copy}\n${after}`);
}
const request = (env, rest = {}) => ({ nodes: 1, cacheFolder: join(root, "cache"), env, ...rest });
const check = (env = {}, rest = {}) => spark.check(request({ PATH: join(root, "bin"), ...env }, rest));

test("needs a suitable Java, on the PATH or in JAVA_HOME", async () => {
  script("bin/mamba");
  expect(await check()).toMatchObject({ available: false, reason: "no Java on the PATH" });
  java("1.8");
  expect(await check()).toMatchObject({ available: false, reason: "Spark does not run on Java 8" });
  java(21, "jdk/bin");
  expect(await check({ JAVA_HOME: join(root, "jdk") })).toMatchObject({ how: "Java 21 and mamba found" });
});

test("an installed copy needs no conda client", async () => {
  java(17);
  for (const version of ["4.0.2", "4.0.10", "4.10.0"]) sparkHome(`cache/engines/spark/${version}`, version);
  expect((await check({}, { version: "4.0" })).how).toBe("Java 17 and an installed Spark 4.0.10 found");
  expect((await check({}, { version: "4.1" })).reason).toMatch(/neither SPARK_HOME nor a conda client/);
});

test("SPARK_HOME is never replaced, nor run as another version", async () => {
  java(17);
  script("bin/micromamba");
  const env = { SPARK_HOME: sparkHome("spark", "4.0.1") };
  expect((await check(env)).how).toBe("Java 17 and SPARK_HOME found");
  expect((await check(env, { version: "4.0" })).available).toBe(true);
  expect((await check(env, { version: "4.1.2" })).reason).toBe("SPARK_HOME holds Spark 4.0.1, not 4.1.2");
  expect((await check({ SPARK_HOME: root })).reason).toMatch(/not a Spark/);
  expect((await check({ SPARK_HOME: sparkHome("old", "3.5.5") })).reason).toMatch(/too old/);
});

test.each(["", "latest", "4", "4.0.1 python", "../4.0"])("refuses the version %j", async (version) => {
  java(17);
  expect((await check({}, { version })).reason).toMatch(/is not a Spark version/);
});

test("refuses a cache path that Spark would read as a pattern", async () => {
  java(17);
  expect((await check({}, { cacheFolder: join(root, "[a]") })).fix).toMatch(/LAYOUTBENCH_CACHE/);
});

test("refuses more nodes than fit, and sizes heaps to the machine", async () => {
  java(17);
  script("bin/micromamba");
  expect(await check({}, { nodes: 100_000 })).toMatchObject({ available: false, fix: "Ask for fewer with --nodes." });
  expect(sizeCluster(3, 8, memoryNeeded(3))).toEqual({ nodes: 3, standalone: true, coresPerNode: 2, heapMiB: 1024 });
  expect(sizeCluster(3, 8, memoryNeeded(3) - 1)).toBeUndefined();
  expect(sizeCluster(1, 2, 2 ** 40).heapMiB).toBe(6144);
});

test("local processes cannot be kept", async () => {
  expect(await check({}, { keep: true })).toMatchObject({ available: false, fix: "Add --containers." });
});

test("containers need a runtime but no Java, and three workers fit Docker Desktop's 8 GB", async () => {
  const env = { DOCKER_HOST: `unix://${join(root, "docker.sock")}` };
  for (const asked of [{ containers: true }, { images: ["my/spark"] }]) {
    expect((await check(env, asked)).reason).toMatch(/No container runtime answers/);
  }
  const spare = 7.1 * 2 ** 30;
  expect(sizeContainers(3, 14, spare)).toEqual({ nodes: 3, standalone: true, coresPerNode: 2, heapMiB: 1024 });
  expect(sizeContainers(4, 14, spare)).toBeUndefined();
  expect(sizeContainers(1, 2, spare).standalone).toBe(true);
});

test("a version picks a whole tag", () => {
  const tags = [undefined, "4.0", "4.1.1", "4.10"].map((version) => imageFor({ version }));
  expect(tags).toEqual(["4.1.2", "4.0.1", "4.1.1", "4.10.0"].map((tag) => `apache/spark:${tag}`));
  expect(imageFor({ images: ["my/spark:1"] })).toBe("my/spark:1");
  expect(() => imageFor({ version: "3.5" })).toThrow(/too old/);
});

test.each([".", "site-packages", "lib/python3.13/site-packages"])("two installs at once into %s", async (folder) => {
  const notices = [];
  const conda = client(folder);
  const once = () => install(conda, "4.0", request(process.env), context({ notice: (text) => notices.push(text) }));
  const installed = { home: join(root, "cache/engines/spark/4.0.1"), version: "4.0.1" };
  expect(await Promise.all([once(), once()])).toEqual([installed, installed]);
  expect(notices[0]).toMatch(/^Downloading Spark 4.0 /);
  expect(readdirSync(join(root, "cache/work"))).toEqual([]);
});

test("a failed or interrupted install, or one of another version, is not kept", async () => {
  const attempt = (conda, version, rest) => install(conda, version, request(process.env), context(rest));
  await expect(attempt(client(".", "echo no space left; exit 1"), "4.0")).rejects.toThrow(/no space left/);
  await expect(attempt(client(".", "echo No space left on device; exit 1"), "4.0")).rejects.toThrow(/disk is full/);
  await expect(attempt(client(".", "kill -9 $$"), "4.0")).rejects.toThrow(/Check the network/);
  await expect(attempt(client("."), "4.1")).rejects.toThrow(/could not install Spark 4.1/);

  const controller = new AbortController();
  const interrupted = attempt(client(".", `touch "${root}/copied"; sleep 600`), "4.0", { signal: controller.signal });
  await waitFor("the copy", () => existsSync(join(root, "copied")), { timeoutMs: 60_000 });
  controller.abort(new Error("interrupted"));
  await expect(interrupted).rejects.toThrow("interrupted");
  expect(await findInstalled(join(root, "cache"), "4.0")).toBeUndefined();
  expect(readdirSync(join(root, "cache/work"))).toEqual([]);
});

test("the conda client keeps its own files in the cache, and only for the install", async () => {
  const seen = join(root, "seen");
  const conda = client("site-packages", `printenv CONDA_PKGS_DIRS XDG_CACHE_HOME TMPDIR > "${seen}"`);
  await install(conda, "4.0.1", request(process.env), context());
  const folders = readFileSync(seen, "utf8").trim().split("\n");
  expect(folders.map((folder) => folder.includes("/cache/work/") && !existsSync(folder))).toEqual([true, true, true]);
});

test.each(
  ["jars/spark-hive-thriftserver_2.13-4.0.1.jar", "bin/spark-class", "layoutbench-checksums.json"].flatMap((file) =>
    Object.keys(DAMAGES).map((damage) => [file, damage]),
  ),
)("an installed Spark whose %s is %s is installed again", async (file, damage) => {
  java(17);
  client(".", `echo >> "${root}/downloads"`);
  const asked = request({ PATH: join(root, "bin") }, { version: "4.0" });
  const ready = async () =>
    readyHome((await findPrerequisites(asked)).source, { ...asked, env: process.env }, context());
  const path = join(await ready(), file);
  const whole = readFileSync(path);
  DAMAGES[damage](path);
  await ready();
  await ready();
  expect(readFileSync(path)).toEqual(whole);
  expect(readFileSync(join(root, "downloads"), "utf8")).toBe("\n\n");
  expect(readdirSync(join(root, "cache/work"))).toEqual([]);
});

test("a damaged Spark is refused where no client can install it again", async () => {
  java(17);
  const { home } = await install(client("."), "4.0", request(process.env), context());
  rmSync(join(root, "bin/conda"));
  DAMAGES.flipped(join(home, "bin/spark-class"));
  await expect(spark.start(request({ PATH: join(root, "bin") }, { version: "4.0" }), context())).rejects.toThrow(
    /is damaged: bin.spark-class is not as it was installed. Put micromamba/,
  );
});
