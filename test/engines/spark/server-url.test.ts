import { Socket } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { tlsIsOptional } from "../../../src/engines/connecting/url.ts";
import { requireSharedFolder, requireSuitable } from "../../../src/engines/spark/server-survey.ts";
import { parseServerUrl } from "../../../src/engines/spark/server-url.ts";
import { spark } from "../../../src/engines/spark/spark-engine.ts";
import { isLocal, negotiate, openSocket } from "../../../src/engines/spark/thrift-socket.ts";
import { never, request } from "./harness.ts";
import { listen } from "./user-server.ts";

test.each([
  ["spark://ann@db.example", { host: "db.example", port: 10_000, user: "ann", tls: "auto", sasl: undefined }],
  [" HIVE2://ann%40corp@[::1]:10001/ ", { host: "::1", port: 10_001, user: "ann@corp" }],
  ["jdbc:hive2://h:1/default;user=ann@corp;auth=noSasl;SSL=TRUE", { user: "ann@corp", sasl: false, tls: "required" }],
  ["spark://h?ca=ca.pem&ui=http://h:4041/jobs/", { ca: "ca.pem", ui: "http://h:4041" }],
  ["spark://h?folder=/mnt/a%26b c/", { folder: { here: "/mnt/a&b c", there: "file:/mnt/a&b c" } }],
  ["spark://h?folder=/mnt/x&serverFolder=s3a://b/x/", { folder: { here: "/mnt/x", there: "s3a://b/x" } }],
])("reads %s", (text, expected) => {
  expect(parseServerUrl(text)).toMatchObject(expected);
});

test.each([
  ["spark://ann:hunter2@h", /LAYOUTBENCH_PASSWORD/],
  ["jdbc:hive2://h/;user=ann;Password=hunter2", /LAYOUTBENCH_PASSWORD/],
  ["spark://ann:12;hunter2@h", /LAYOUTBENCH_PASSWORD/],
  ["spark://ann:12/hunter2@h", /LAYOUTBENCH_PASSWORD/],
  ["spark://ann:12#hunter2@h", /LAYOUTBENCH_PASSWORD/],
  ["spark://ann:hunter2?x=y@h", /LAYOUTBENCH_PASSWORD/],
  ["spark://h?ui=http://ann:hunter2@h", /plain web address/],
  ["mysql://h", /spark:\/\/user@host:10000/],
  ["spark://h?foldr=/x", /Did you mean "folder"/],
  ["spark://h?tls=maybe", /auto, required, unverified or off/],
  ["spark://h?ca=x&ssl=false", /turns verifying off/],
  ["spark://h?folder=100%", /%25/],
  ["spark://h?folder=", /no value for folder/],
  ["spark://h?tls=required&TLS=off", /tls twice/],
  ["spark://h?serverFolder=/x", /no folder/],
])("refuses %s", (text, message) => {
  expect(() => parseServerUrl(text)).toThrow(message);
  expect(() => parseServerUrl(text)).not.toThrow(/hunter2/);
});

test("naming a certificate demands TLS", () => {
  expect(["spark://h", "spark://h?ca=ca.pem"].map((text) => tlsIsOptional(parseServerUrl(text)))).toEqual([
    true,
    false,
  ]);
});

test("a port that is closed, or is not a Thrift server's, gets a message without the address", async () => {
  const server = await listen((socket) => socket.once("data", () => socket.end()));
  onTestFinished(server.close);
  const check = () => spark.check(request({ url: `spark://127.0.0.1:${server.port}`, env: {} }));
  expect((await check()).reason).toBe("The server does not answer as a Thrift server");
  server.close();
  expect((await check()).reason).toBe("The server could not be reached (ECONNREFUSED)");
});

/** A server without TLS, whose SASL takes the password "right". */
async function saslServer() {
  const received = [];
  const server = await listen((socket) =>
    socket.once("data", (data) => {
      received.push(String(data));
      if (!data.includes("PLAIN")) socket.end();
      else socket.write(data.includes("\0ann\0right") ? "\x05" : "\x03Error validating the login");
    }),
  );
  onTestFinished(server.close);
  return { port: server.port, received };
}

test("signs in as the other engines do", async () => {
  const { port } = await saslServer();
  const signIn = (options, password) =>
    negotiate(parseServerUrl(`spark://ann@127.0.0.1:${port}${options}`), { LAYOUTBENCH_PASSWORD: password }, never);
  const { endpoint, local } = await signIn("", "right");
  expect([endpoint.tls, endpoint.sasl, local]).toEqual([undefined, true, true]);
  await expect(signIn("", "wrong")).rejects.toThrow("The server refused the user or the password. Check");
  await expect(signIn("", undefined)).rejects.toThrow("Put the password in LAYOUTBENCH_PASSWORD.");
  await expect(signIn("?ssl=true", "right")).rejects.toThrow("The server offers no TLS.");
});

test("a password without TLS goes to this machine under any name, and to no other", async () => {
  const { port, received } = await saslServer();
  const endpoint = { host: "127.0.0.1", port, user: "ann", password: "right", sasl: true, refusesCleartext: true };
  const peer = vi.spyOn(Socket.prototype, "_getpeername").mockReturnValue({ address: "192.0.2.1" });
  await expect(openSocket(endpoint).finally(() => peer.mockRestore())).rejects.toMatchObject({ refusal: "cleartext" });
  (await openSocket(endpoint)).destroy();
  expect(received).toEqual([expect.stringContaining("right")]);
});

test("another machine needs a shared folder", async () => {
  expect(isLocal({ remoteAddress: "192.0.2.1", localAddress: "192.0.2.2" })).toBe(false);
  expect(isLocal({ remoteAddress: "::1", localAddress: "::1" })).toBe(true);
  await expect(requireSharedFolder({}, false)).rejects.toThrow(/another machine.*folder=PATH/);
});

test.each([
  [{ version: "3.5.5" }, /too old/],
  [{ version: "4.1.2", "spark.sql.hive.thriftServer.singleSession": "TRUE" }, /shares one session/],
])("refuses a server that says %j", (survey, message) => {
  expect(() => requireSuitable(survey, {})).toThrow(message);
});
