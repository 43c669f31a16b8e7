import { createHash, randomBytes } from "node:crypto";
import { createServer } from "node:net";
import { TLSSocket } from "node:tls";

const CAN = {
  longFlag: 0x4,
  withDb: 0x8,
  protocol41: 0x200,
  ssl: 0x800,
  secure: 0x8000,
  plugin: 0x80000,
  attributes: 0x100000,
};
const COMMAND = { quit: 1, query: 3, ping: 14 };
const UTF8_THREE_BYTES = 33;
const VAR_STRING = 253;

export class SqlError extends Error {
  constructor(message, errno = undefined) {
    super(message);
    this.errno = errno;
  }
}

const int = (value, bytes) => {
  const buffer = Buffer.alloc(bytes);
  buffer.writeUIntLE(value, 0, bytes);
  return buffer;
};
const length = (n) =>
  n < 251 ? int(n, 1) : Buffer.concat(n < 65536 ? [int(252, 1), int(n, 2)] : [int(253, 1), int(n, 3)]);
const counted = (text) => (text === null ? [int(251, 1)] : [length(Buffer.byteLength(text)), Buffer.from(text)]);
const sha1 = (...parts) => createHash("sha1").update(Buffer.concat(parts)).digest();
const OK = [Buffer.from([0, 0, 0, 0, 0, 0, 0])];
const EOF = [Buffer.from([0xfe, 0, 0, 0, 0])];

function scramble(password, salt) {
  if (password === "") return Buffer.alloc(0);
  const once = sha1(Buffer.from(password));
  const mask = sha1(salt, sha1(once));
  return Buffer.from(once.map((byte, index) => byte ^ mask[index]));
}

/** Resolves at the first of these events, or when the socket closes. */
function next(socket, event) {
  return new Promise((resolve) => {
    const done = () => resolve(socket.off(event, done).off("close", done));
    socket.on(event, done).on("close", done);
  });
}

class Wire {
  sequence = 0;

  constructor(socket) {
    this.socket = socket.on("error", () => {});
  }

  async bytes(count) {
    for (;;) {
      const data = this.socket.read(count);
      if (data?.length === count) return data;
      if (this.socket.destroyed || this.socket.readableEnded) throw new Error("closed");
      await next(this.socket, "readable");
    }
  }

  async read() {
    const header = await this.bytes(4);
    this.sequence = header[3] + 1;
    return this.bytes(header.readUIntLE(0, 3));
  }

  /** Each packet is a list of buffers. */
  async write(packets) {
    const framed = packets.flatMap((parts) => [
      int(parts.reduce((sum, part) => sum + part.length, 0) + (this.sequence++ % 256) * 2 ** 24, 4),
      ...parts,
    ]);
    if (!this.socket.write(Buffer.concat(framed)) && !this.socket.destroyed) await next(this.socket, "drain");
  }

  fail(errno, message) {
    return this.write([[int(0xff, 1), int(errno, 2), Buffer.from(`#HY000${message}`)]]);
  }
}

async function signIn(wire, id, { version, users, tls, dropsAttributes }) {
  const salt = Buffer.from(randomBytes(10).toString("hex"));
  const offered =
    CAN.longFlag | CAN.withDb | CAN.protocol41 | CAN.secure | CAN.plugin | CAN.attributes | (tls ? CAN.ssl : 0);
  await wire.write([
    [
      Buffer.from(`\x0a${version}\0`),
      int(id, 4),
      salt.subarray(0, 8),
      int(0, 1),
      int(offered & 0xffff, 2),
      int(UTF8_THREE_BYTES, 1),
      int(0, 2),
      int(offered >>> 16, 2),
      int(21, 1),
      Buffer.alloc(10),
      salt.subarray(8),
      Buffer.from("\0mysql_native_password\0"),
    ],
  ]);
  let packet = await wire.read();
  const flags = packet.readUInt32LE(0);
  if (flags & CAN.ssl) {
    wire.socket = new TLSSocket(wire.socket, { isServer: true, ...tls }).on("error", () => {});
    packet = await wire.read();
  }
  if (dropsAttributes && flags & CAN.attributes) return undefined;
  const end = packet.indexOf(0, 32);
  const user = packet.toString("utf8", 32, end);
  const proof = packet.subarray(end + 2, end + 2 + packet[end + 1]);
  if (!Object.hasOwn(users, user) || !proof.equals(scramble(users[user], salt))) {
    await wire.fail(1045, `Access denied for user '${user}' (using password: ${proof.length ? "YES" : "NO"})`);
    return undefined;
  }
  await wire.write([OK]);
  return { user, secure: Boolean(flags & CAN.ssl) };
}

/** A result is `{ names, chunks }`, where each chunk is a list of rows of strings. Nothing means OK. */
async function answer(wire, result) {
  if (!result) return wire.write([OK]);
  const column = (name) => [
    ...["def", "", "", "", name, name].flatMap(counted),
    int(12, 1),
    int(UTF8_THREE_BYTES, 2),
    int(255, 4),
    int(VAR_STRING, 1),
    Buffer.alloc(5),
  ];
  await wire.write([[length(result.names.length)], ...result.names.map(column), EOF]);
  for await (const rows of result.chunks) await wire.write(rows.map((row) => row.flatMap(counted)));
  await wire.write([EOF]);
}

/** The text protocol with the few capabilities that these engines offer. `open` gives a session with `run` and `close`. */
export function mysqlServer(options, open) {
  let lastId = 0;
  return createServer({ noDelay: true }, async (socket) => {
    const wire = new Wire(socket);
    const id = ++lastId;
    try {
      const client = await signIn(wire, id, options);
      const session = client && (await open({ id, ...client, disconnect: () => wire.socket.destroy() }));
      wire.socket.on("close", () => session?.close());
      while (session) {
        const packet = await wire.read();
        if (packet[0] === COMMAND.quit) break;
        try {
          if (packet[0] !== COMMAND.query && packet[0] !== COMMAND.ping)
            throw new SqlError("Unsupported command", 1047);
          await answer(wire, packet[0] === COMMAND.query && (await session.run(packet.toString("utf8", 1))));
        } catch (error) {
          await wire.fail(...options.describeError(error));
        }
      }
    } catch {
      // The client has gone.
    }
    wire.socket.end();
  });
}
