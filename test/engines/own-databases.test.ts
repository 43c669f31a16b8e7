import { expect, test } from "vitest";
import { databaseName, newRunId } from "../../src/engines/database-name.ts";
import { OwnDatabases } from "../../src/engines/own-databases.ts";

test.each([
  ["one drop gets no answer", ["silent", "ok", "silent", "ok"], 4, 2],
  ["drops are refused", ["refused", "refused", "ok", "ok"], 4, 2],
  ["the server is gone", ["ok", "silent", "silent", "ok"], 3, 3],
])("when %s, the others are dropped as far as possible, and the rest are named", async (_, replies, asked, left) => {
  let drops = 0;
  const databases = new OwnDatabases({
    isAnswer: ({ message }) => message === "refused",
    async drop() {
      const reply = replies[drops++];
      if (reply !== "ok") throw new Error(reply);
    },
  });
  const id = newRunId();
  for (const index of replies.keys()) await databases.create(databaseName(id, index), async () => {});
  const notices = [];
  await databases.dropAll((notice) => notices.push(notice));
  expect([drops, notices.join().match(/layoutbench_/g).length]).toEqual([asked, left]);
});
