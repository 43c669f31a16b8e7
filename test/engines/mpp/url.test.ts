import { expect, test } from "vitest";
import { InputError } from "../../../src/common/errors.ts";
import { scrubber } from "../../../src/common/scrub.ts";
import { clusterPrivateText } from "../../../src/engines/mpp/private-text.ts";
import { parseBackEnd } from "../../../src/engines/mpp/show.ts";
import { parseClusterUrl } from "../../../src/engines/mpp/url.ts";
import { privateTextOf, spareSchemaNames } from "../../../src/engines/private-text.ts";

test("reads a URL, with its defaults", () => {
  expect(parseClusterUrl("doris://fe.example", "doris")).toEqual({
    host: "fe.example",
    port: 9030,
    user: "root",
    tls: "auto",
  });
  expect(parseClusterUrl("mysql://a%40b@[::1]:19030/?httpPort=18030&tls=off", "doris")).toEqual({
    host: "::1",
    port: 19030,
    user: "a@b",
    tls: "off",
    httpPort: 18030,
  });
});

test.each([
  ["doris://u:s3cret@h", /LAYOUTBENCH_PASSWORD/],
  ["doris://u:s3cret#/@x@h", /LAYOUTBENCH_PASSWORD/],
  ["doris://me@corp:s3cret@h", /LAYOUTBENCH_PASSWORD/],
  ["doris://u@h?password=s3cret", /LAYOUTBENCH_PASSWORD/],
  ["doris://u@h/s3cret", /databases of its own/],
  ["doris://u@h?s3cret=1", /unknown option/],
  ["doris://u@h?tls=s3cret", /unknown value/],
  ["doris://u@h?httpPort=s3cret", /no port/],
  ["postgres://s3cret@h", /doris:\/\/user@host:9030/],
  ["s3cret:9030", /doris:\/\/user@host:9030/],
])("refuses %s without repeating it", (url, message) => {
  const parse = () => parseClusterUrl(url, "doris");
  expect(parse).toThrow(InputError);
  expect(parse).toThrow(message);
  expect(parse).not.toThrow(/s3cret/);
});

test("hosts and credentials are private, and ordinary words are not", () => {
  const textOf = (login) =>
    clusterPrivateText({
      login,
      frontEndHosts: ["10.0.0.1"],
      backEnds: [parseBackEnd({ Host: "10.0.0.11", HttpPort: "8040" })],
    });
  const named = textOf({ host: "db.corp", user: "sales", password: "s3cret" });
  expect(scrubber(named)("db.corp 10.0.0.1 10.0.0.11:8060 sales s3cret")).toBe(
    "192.0.2.1 192.0.2.2 192.0.2.3:8060 <user> <password>",
  );
  spareSchemaNames(named, [{ name: "sales", columns: [] }]);
  expect(scrubber(named)("TABLE: sales, denied for 'sales'@'%'")).toBe("TABLE: sales, denied for '<user>'@'%'");
  expect(scrubber(textOf({ host: "doris", user: "root", password: "" }))("doris-4.1.3 root")).toBe("doris-4.1.3 root");
});

test("a host or user named like the engine, or like a table, leaves plans and settings readable", () => {
  const hosts = ["spark", "store", "db.corp"].map((host) => [host, "<host>"]);
  const text = privateTextOf({ user: "default", password: "item" }, hosts);
  spareSchemaNames(text, [{ name: "store", columns: [{ name: "item" }] }]);
  expect(scrubber(text)("spark.sql.ansi.enabled, Scan default.store on db.corp with item")).toBe(
    "spark.sql.ansi.enabled, Scan default.store on <host> with <password>",
  );
});
