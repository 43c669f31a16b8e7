import { expect, test } from "vitest";
import { whyHttpsOnly } from "../../../src/engines/mpp/http-policy.ts";
import { redirectRoute } from "../../../src/engines/mpp/redirect-route.ts";
import { parseClusterUrl } from "../../../src/engines/mpp/url.ts";

const why = (url, password, backEnd) => whyHttpsOnly(parseClusterUrl(`doris://${url}`, "doris"), password, [backEnd]);

test.each([
  ["fe.example", "be.example"],
  ["fe.example?tls=unverified", "be.example"],
  ["localhost", "be.example"],
  ["127.example", "127.0.0.1"],
])("a password for %s with a BE at %s does not go over plain HTTP", (url, backEnd) => {
  expect(why(url, "secret", backEnd)).toEqual({
    reason: expect.stringContaining("unencrypted"),
    fix: expect.stringContaining("http=plain"),
  });
});

test.each([
  ["fe.example?http=plain", "secret", "be.example"],
  ["fe.example?tls=off", "secret", "be.example"],
  ["fe.example", "", "be.example"],
  ["[::1]", "secret", "127.0.0.2"],
])("%s with the password %j and a BE at %s may use plain HTTP", (url, password, backEnd) => {
  expect(why(url, password, backEnd)).toBeUndefined();
});

test("a BE is then reached over HTTPS only", () => {
  const backEnds = [{ endpoints: ["be.example:8040"] }];
  const { reach } = redirectRoute({ backEnds, httpsOnly: why("fe.example", "secret", "be.example") });
  expect(reach(new URL("http://be.example:8040/load"))).toBeUndefined();
  expect(reach(new URL("https://be.example:8040/load"))?.href).toBe("https://be.example:8040/load");
});

test.each(["h?http=yes", "h?http=plain&tls=required"])("%s is refused", (url) => {
  expect(() => parseClusterUrl(`doris://${url}`, "doris")).toThrow(/http/);
});
