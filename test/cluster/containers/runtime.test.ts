import { createHash } from "node:crypto";
import { hostname, release } from "node:os";
import { expect, test } from "vitest";
import { likelyCause } from "../../../src/cluster/containers/causes.ts";
import { candidateAddresses, endpointAt } from "../../../src/cluster/containers/endpoints.ts";
import { chooseImages } from "../../../src/cluster/containers/images.ts";
import { findRuntime } from "../../../src/cluster/containers/runtime.ts";
import { InputError } from "../../../src/common/errors.ts";
import { tempFolder } from "../../support/folders.ts";
import { DESKTOP_8_GB, fakeRuntime } from "./fake-runtime.ts";

/** A home whose current Docker context, `mine`, leads to `Host`. */
const homeWithContext = (Host) =>
  tempFolder({
    ".docker/config.json": JSON.stringify({ currentContext: "mine" }),
    [`.docker/contexts/meta/${createHash("sha256").update("mine").digest("hex")}/meta.json`]: JSON.stringify({
      Endpoints: { docker: { Host } },
    }),
  });

test("the current context is found, and only read from", async () => {
  const { address, requests } = await fakeRuntime({ held: [1e9, 5e8] });
  const runtime = await findRuntime({ HOME: homeWithContext(address) });
  expect(runtime).toMatchObject({
    name: "Docker Desktop 28.3.2",
    architecture: "arm64",
    freeDiskBytes: null,
    variables: { DOCKER_HOST: address },
  });
  expect(runtime.spareMemoryBytes).toBe(DESKTOP_8_GB - 2 ** 29 - 1.5e9);
  expect(new Set(requests)).toEqual(new Set(["GET"]));
});

test("a daemon on this very machine has a known disk, and leaves the user more memory", async () => {
  const info = {
    OperatingSystem: "Debian",
    Name: hostname(),
    KernelVersion: release(),
    DockerRootDir: tempFolder(),
    MemTotal: 20e9,
  };
  const runtime = await findRuntime({ DOCKER_HOST: (await fakeRuntime({ info })).address });
  expect(runtime).toMatchObject({ name: "Docker 28.3.2", spareMemoryBytes: 16e9, freeDiskBytes: expect.any(Number) });
});

test("a named runtime that is missing is never replaced by one that runs", async () => {
  const { address, requests } = await fakeRuntime();
  const HOME = homeWithContext(address);
  const reasonFor = async (env) => (await findRuntime({ HOME, ...env }).catch((error) => error)).reason;
  expect(await reasonFor({ DOCKER_HOST: `unix://${HOME}/none.sock` })).toMatch(
    /No container runtime answers at .*none.sock/,
  );
  expect(await reasonFor({ DOCKER_HOST: `unix://${HOME}/.docker/config.json` })).toMatch(
    /No container runtime answers/,
  );
  expect(await reasonFor({ DOCKER_CONTEXT: "other" })).toBe("DOCKER_CONTEXT names no Docker context.");
  expect(requests).toEqual([]);
});

test("Windows containers are refused", async () => {
  const { address } = await fakeRuntime({ info: { OSType: "windows" } });
  await expect(findRuntime({ DOCKER_HOST: address })).rejects.toMatchObject({
    fix: "Switch it to Linux containers.",
  });
});

test("the usual sockets are candidates", () => {
  const HOME = tempFolder();
  expect(candidateAddresses({ HOME, XDG_RUNTIME_DIR: "/run/user/7" }).addresses).toEqual(
    expect.arrayContaining(
      [
        "/var/run/docker.sock",
        `${HOME}/.docker/run/docker.sock`,
        `${HOME}/.colima/default/docker.sock`,
        "/run/user/7/docker.sock",
        "/run/user/7/podman/podman.sock",
      ].map((path) => `unix://${path}`),
    ),
  );
});

test("only an address on this machine is an endpoint", () => {
  for (const address of [
    "tcp://build.invalid:2376",
    "ssh://me@build.invalid",
    "tcp://127.0.0.1.invalid:2375",
    "docker.sock",
  ]) {
    expect(endpointAt(address, {})).toBeUndefined();
  }
  expect(endpointAt("tcp://localhost:2376", { DOCKER_TLS_VERIFY: "1", DOCKER_CERT_PATH: "/certs" }).tcp).toEqual({
    host: "localhost",
    port: 2376,
    certificates: "/certs",
  });
});

test("images are chosen by role, and bad ones refused", () => {
  const choose = (...given) => chooseImages({ fe: "f:1", be: "b:1" }, given);
  expect(choose("be=mirror.invalid:5000/x/be:3.5-latest")).toEqual({
    fe: "f:1",
    be: "mirror.invalid:5000/x/be:3.5-latest",
  });
  expect(choose("fe=mine", "both:2")).toEqual({ fe: "mine", be: "both:2" });
  for (const given of [["cn=x"], ["fe="], ["a b"], ["../containers/x"], ["x/../y"], ["x?y"], ["fe=a", "fe=b"]]) {
    expect(() => choose(...given)).toThrow(InputError);
  }
});

test.each([
  [{ exitCode: 132, architecture: "amd64" }, /AVX2/],
  [{ exitCode: 132, architecture: "arm64" }, /^(?!.*AVX2).*instruction/],
  [{ exitCode: 137, outOfMemory: true }, /ran out of memory/],
  [{ exitCode: 137 }, /killed, by hand or for lack of memory/],
  [{ exitCode: 1, text: "java.lang.OutOfMemoryError: Java heap space" }, /too little memory/],
  [{ exitCode: 255, text: "Free capacity left for meta dir: /meta is less than 5GB" }, /full disk/],
  [{ exitCode: 1, text: "-Xmx1024m -XX:+HeapDumpOnOutOfMemoryError" }, /^$/],
])("the likely cause of %o", (signs, cause) => {
  expect(likelyCause({ text: "", ...signs })).toMatch(cause);
});
