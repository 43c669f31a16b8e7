import { posix } from "node:path";
import { createInterface } from "node:readline";
import { PassThrough, Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type Docker from "dockerode";
import { extract } from "tar-stream";
import { LogTail } from "../log-tail.ts";

/** Enough to hold `LogTail`'s lines once the stack frames between them are gone. */
const OUTPUT_LINES = 500;

async function tailOf(input: NodeJS.ReadableStream): Promise<string> {
  const tail = new LogTail();
  for await (const line of createInterface({ input })) tail.add(line);
  return tail.text;
}

/** The end of what a container wrote to its standard output and error. */
export async function outputTail(container: Docker.Container): Promise<string> {
  const frames = await container.logs({ stdout: true, stderr: true, tail: OUTPUT_LINES });
  const [framed, text] = [new PassThrough(), new PassThrough()];
  container.modem.demuxStream(framed, text, text);
  framed.on("end", () => text.end()).end(frames);
  return tailOf(text);
}

/** The end of a file, even in a container that has stopped. It follows a link, which glog's files are. */
export async function fileTail(container: Docker.Container, path: string, linksLeft = 1): Promise<string> {
  const entries = extract();
  pipeline(await container.getArchive({ path }), entries).catch(() => {});
  for await (const entry of entries) {
    const { linkname } = entry.header;
    if (!linkname || linksLeft === 0) return await tailOf(Readable.from(entry));
    return fileTail(container, posix.resolve(posix.dirname(path), linkname), linksLeft - 1);
  }
  return "";
}
