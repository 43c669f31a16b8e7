import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { filesUnder } from "../support/folders.ts";
import { importImage } from "./image.ts";

const ROOT = join(import.meta.dirname, "../..");
const script = (name) => readFileSync(join(import.meta.dirname, "start-scripts", `${name}.sh`), "utf8");

const ENGINES = {
  starrocks: {
    home: "/opt/starrocks",
    heap: 'JAVA_OPTS="-Xmx8192m -XX:+UseG1GC --add-opens=java.base/java.util=ALL-UNNAMED"',
    changes: ['CMD ["/bin/bash"]'],
  },
  doris: {
    home: "/opt/apache-doris",
    heap: 'JAVA_OPTS_FOR_JDK_17="-Xmx8192m -Xms8192m --add-opens=java.base/java.nio=ALL-UNNAMED"',
    // An entry point that refuses to run without fixed addresses, and a proxy as a runtime may pass on.
    changes: ['ENTRYPOINT ["bash", "-c", "echo FE_SERVERS rule error; exit 1"]', "ENV HTTPS_PROXY=http://127.0.0.1:9"],
  },
};

/**
 * One image for both roles of a stand-in, with the official paths, conf files and start-up checks, and for the role tc.
 * `editScript` changes the start scripts. Returns a function that removes the image.
 */
export async function importStandIn(name, engine, editScript = (text) => text) {
  const { home, heap, changes } = ENGINES[engine];
  const { outputFiles } = await build({
    entryPoints: [join(ROOT, "test/stand-ins/main.ts")],
    bundle: true,
    platform: "node",
    format: "esm",
    external: ["@duckdb/node-api"],
    write: false,
  });
  const files = { "/stand-in/main.mjs": outputFiles[0].text };
  for (const role of ["fe", "be"]) {
    const head = `#!/usr/bin/env bash\nENGINE=${engine} ROLE=${role} ROLE_HOME=${home}/${role}\n`;
    files[`${home}/${role}/bin/start_${role}.sh`] = head + script("common") + editScript(script(engine));
    // With no line break at the end, which would join an appended line to the last.
    files[`${home}/${role}/conf/${role}.conf`] = `${role === "fe" ? heap : ""}\nsys_log_level = INFO`;
  }
  const copies = Object.fromEntries(
    ["@duckdb", "detect-libc"].map((name) => [`/stand-in/node_modules/${name}`, join(ROOT, "node_modules", name)]),
  );
  // Where the bundle looks for its recordings.
  copies["/results/return-rate-two-engines"] = join(ROOT, "results/return-rate-two-engines");
  copies["/engines/starrocks/recorded/runs"] = join(ROOT, "test/engines/starrocks/recorded/runs");
  copies["/engines/doris/recorded/runs"] = join(ROOT, "test/engines/doris/recorded/runs");
  const librariesFor = filesUnder(join(ROOT, "node_modules/@duckdb")).filter((path) => path.endsWith(".node"));
  return importImage(name, {
    programs: [process.execPath, "wc", "tc", "iperf3"],
    librariesFor,
    copies,
    files,
    changes,
  });
}
