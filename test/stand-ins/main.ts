// A stand-in as the only process of a container: on the official ports, and on all of the container's interfaces.
const [engine, role] = process.argv.slice(2);
const host = "0.0.0.0";

if (!["starrocks", "doris"].includes(engine) || !["fe", "be"].includes(role)) {
  throw new Error("Usage: node --import tsx test/stand-ins/main.ts <starrocks|doris> <fe|be>");
}
if (role === "fe") {
  const { FrontEnd } = await import("./front-end.ts");
  await FrontEnd.start(engine, { host, ports: { mysql: 9030, http: 8030, rpc: 9020 } });
} else {
  const { startBackEnd } = await import("./back-end.ts");
  await startBackEnd({ host, ports: { http: 8040, heartbeat: 9050 } });
}
console.log(`The ${engine} ${role} stand-in is listening.`);
