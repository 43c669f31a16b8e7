import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { importImage, testRuntime } from "../../docker/image.ts";
import { installedSpark } from "./harness.ts";

/** Real Spark with the official image's paths, user and working folder. Returns a function that removes it. */
export async function buildSparkImage(name) {
  const { home, javaHome } = await installedSpark();
  const { docker } = await testRuntime();
  // Debian's Java has a link to sources that are not installed.
  const libraries = readdirSync(join(javaHome, "lib"))
    .map((file) => `lib/${file}`)
    .filter((part) => existsSync(join(javaHome, part)));
  // Spark's compression codecs load these, and nothing else here does.
  const known = execFileSync("/sbin/ldconfig", ["-p"], { encoding: "utf8" });
  const forCodecs = known.match(/\/\S+\/lib(pthread\.so\.0|dl\.so\.2|rt\.so\.1)$/gm);
  const removeBase = await importImage(`${name}-base`, {
    programs: [
      ..."chmod chown id ls ps readlink stat".split(" "),
      // For the system libraries that they need.
      ...["lib/server/libjvm.so", "lib/libjli.so"].map((path) => join(javaHome, path)),
    ],
    paths: ["/usr/lib/locale/C.utf8", ...forCodecs],
    copies: Object.fromEntries([
      ...["bin", "jars"].map((part) => [`/opt/spark/${part}`, join(home, part)]),
      ...["bin", "conf", ...libraries].map((part) => [`/opt/java/openjdk/${part}`, join(javaHome, part)]),
    ]),
    files: {
      "/etc/passwd": "root:x:0:0::/root:/bin/sh\nspark:x:185:185::/nonexistent:/bin/sh\n",
      "/etc/group": "root:x:0:\nspark:x:185:\n",
      "/opt/spark/RELEASE": "",
      "/opt/entrypoint.sh": '#!/bin/bash\nexec "$@"\n',
    },
    changes: ["ENV JAVA_HOME=/opt/java/openjdk", "ENV SPARK_HOME=/opt/spark"],
  });
  // An import gives every file to root.
  const Cmd = ["sh", "-c", "mkdir /opt/spark/work-dir && chown spark:spark /opt/spark/work-dir"];
  const container = await docker.createContainer({ Image: `${name}-base`, Cmd });
  await container.start();
  await container.wait();
  const changes = ["USER spark", "WORKDIR /opt/spark/work-dir", 'ENTRYPOINT ["/opt/entrypoint.sh"]', "CMD []"];
  await container.commit({ repo: name, changes: changes.join("\n") });
  await container.remove();
  return async () => {
    await removeBase();
    await docker.getImage(name).remove({ force: true });
  };
}
