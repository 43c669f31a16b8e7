// Given to `node --import`: at exit, writes the address of every script that the process loaded to descriptor 3.
import { writeFileSync } from "node:fs";
import { Session } from "node:inspector";

process.on("exit", () => {
  const [session, urls] = [new Session(), []];
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => urls.push(params.url));
  session.post("Debugger.enable");
  session.disconnect();
  writeFileSync(3, urls.join("\n"));
});
