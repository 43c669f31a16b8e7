import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { pack } from "tar-stream";
import { expect, onTestFinished, test } from "vitest";
import { pullImages } from "../../src/cluster/containers/pull.ts";
import { InputError } from "../../src/common/errors.ts";
import { docker, runtime, startContext } from "./support.ts";

const digestOf = (bytes) => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;

/** A registry on loopback with one image, tagged `1`. It sends half of the layer, and the rest after `pause`. */
async function registry({ architecture = runtime.architecture, pause = undefined } = {}) {
  const archive = pack();
  archive.entry({ name: "noise" }, randomBytes(2_000_000));
  archive.finalize();
  const tar = await buffer(archive);
  const layer = gzipSync(tar);
  const config = Buffer.from(
    JSON.stringify({ architecture, os: "linux", config: {}, rootfs: { type: "layers", diff_ids: [digestOf(tar)] } }),
  );
  const part = (type, bytes) => ({
    mediaType: `application/vnd.docker.${type}`,
    size: bytes.length,
    digest: digestOf(bytes),
  });
  const mediaType = "application/vnd.docker.distribution.manifest.v2+json";
  const manifest = Buffer.from(
    JSON.stringify({
      schemaVersion: 2,
      mediaType,
      config: part("container.image.v1+json", config),
      layers: [part("image.rootfs.diff.tar.gzip", layer)],
    }),
  );
  const bodies = {
    "": Buffer.from("{}"),
    1: manifest,
    ...Object.fromEntries([manifest, config, layer].map((bytes) => [digestOf(bytes), bytes])),
  };
  const server = createServer(async (request, response) => {
    const body = bodies[request.url.split("/").at(-1)];
    if (!body)
      return response
        .writeHead(404, { "content-type": "application/json" })
        .end('{"errors":[{"code":"MANIFEST_UNKNOWN","message":"manifest unknown"}]}');
    response.writeHead(200, {
      "content-type": mediaType,
      "content-length": body.length,
      "docker-content-digest": digestOf(body),
    });
    const half = body.length >> 1;
    response.write(body.subarray(0, half));
    if (body === layer) await pause;
    response.end(body.subarray(half));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const name = `127.0.0.1:${server.address().port}/engine`;
  onTestFinished(async () => {
    server.close().closeAllConnections();
    await docker
      .getImage(`${name}:1`)
      .remove()
      .catch(() => {});
  });
  return name;
}

test("a missing image is announced and downloaded once, with progress", async () => {
  // Docker passes on only a layer's latest state, so it may never tell the size of one that comes at once.
  let resume;
  const image = `${await registry({ pause: new Promise((resolve) => (resume = resolve)) })}:1`;
  const [notices, progress] = [[], []];
  const context = startContext({
    notice: (text) => notices.push(text),
    progress(text) {
      progress.push(text);
      if (text.includes("of 2.00 MB")) resume();
    },
  });
  await pullImages(runtime, [image, image], context);
  await pullImages(runtime, [image], context);
  expect(notices).toEqual([expect.stringContaining(`Downloading ${image}`)]);
  expect(progress.at(-1)).toBe(`downloading ${image}: 2.00 MB of 2.00 MB, 1 of 1 layers unpacked`);
});

test("a download can be interrupted", async () => {
  const abort = new AbortController();
  const progress = (text) => text.includes("of 2.00 MB") && abort.abort(new Error("Interrupted."));
  const pulling = pullImages(
    runtime,
    [`${await registry({ pause: new Promise(() => {}) })}:1`],
    startContext({ signal: abort.signal, progress }),
  );
  await expect(pulling).rejects.toThrow(/^Interrupted\.$/);
});

test("an unknown tag, and an image for another processor, are the user's to mend", async () => {
  const name = await registry({ architecture: "s390x" });
  const errorOf = (tag) => pullImages(runtime, [`${name}:${tag}`], startContext()).catch((error) => error);
  const [unknown, foreign] = [await errorOf(2), await errorOf(1)];
  expect([unknown, foreign]).toEqual([expect.any(InputError), expect.any(InputError)]);
  expect(unknown.message).toMatch(/^Cannot download .*engine:2: .*Check the version or --image/);
  expect(foreign.message).toMatch(/built for s390x .* emulated/);
});
