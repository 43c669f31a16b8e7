import { expect, test } from "vitest";
import { flavor } from "../../../src/engines/doris/flavor.ts";
import { probe } from "../../../src/engines/mpp/collect-plans.ts";
import { signal } from "./support.ts";

/** A Doris whose queries end as `run` does, and whose profiles never become whole. */
function probing(run) {
  const sent = [];
  const connection = {
    async rows(sql) {
      sent.push(sql);
      return sql === "SELECT 1" ? run() : [["PLAN FRAGMENT 0"]];
    },
    value: async () => "ab-cd",
  };
  const profile = "Summary:\n   - Profile ID: ab-cd\n   - User: ann\n";
  const get = async () => ({ status: 200, body: JSON.stringify({ code: 0, data: { profile } }) });
  const variables = new Map(Object.entries({ enable_profile: "false", profile_level: "1" }));
  return { sent, flavor, db: { connection, get }, version: "4.1.3", variables };
}

test("a profile that stays partial is kept, without its user and with the reason", async () => {
  const partial = probing(() => []);
  expect(await probe(partial, "SELECT 1", signal, 50)).toEqual({
    "plan.txt": "PLAN FRAGMENT 0\n",
    "profile.txt": "Summary:\n   - Profile ID: ab-cd\n   - User: <user>\n",
    "profile-gap.txt": "Waited 50.0 ms for the whole profile.\n",
  });
});

test("profiling is off again after a query that fails", async () => {
  const failing = probing(() => Promise.reject(new Error("out of memory")));
  await expect(probe(failing, "SELECT 1", signal)).rejects.toThrow("out of memory");
  expect(failing.sent.slice(1)).toEqual([
    "SET profile_level = 2",
    "SET enable_profile = true",
    "SELECT 1",
    "SET profile_level = 1",
    "SET enable_profile = false",
  ]);
});
