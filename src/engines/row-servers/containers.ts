import { ContainerSet } from "../../cluster/containers/container-set.ts";
import { type Runtime, runtimeText } from "../../cluster/containers/runtime.ts";
import { LOOPBACK } from "../../cluster/ports.ts";
import type { EngineRequest, StartContext } from "../engine.ts";
import type { Dbms, Launch, Launched } from "./dbms.ts";

/** A file, as anyone who may inspect a container can read its environment. */
const PASSWORD_FILE = "/etc/layoutbench/password";

/** Through the image's own entry point, which opens the server's port only once its set-up is done. */
export async function launchContainers(
  dbms: Dbms,
  { runtime, image }: { runtime: Runtime; image: string },
  { titles, password, settings }: Launch,
  { keep, limiterImage }: EngineRequest,
  context: StartContext,
): Promise<Launched> {
  const { port, user } = dbms.url;
  const containers = titles.map((title, index) => ({
    ...dbms.container.spec(settings, PASSWORD_FILE),
    name: index === 0 ? "server" : `shard-${index}`,
    title,
    image,
    ports: [port],
    isDataNode: index > 0,
    files: [{ target: PASSWORD_FILE, content: password }],
  }));
  const set = await ContainerSet.start({ runtime, engine: dbms.name, containers, keep, limiterImage }, context);
  const first = set.get("server");
  const kept = set.kept(
    `Connect with: ${dbms.client(first.port(port))}`,
    `Read its password with: docker exec ${first.hostName} cat ${PASSWORD_FILE}`,
  );
  return {
    nodes: set.containers.map((container) => ({
      login: { host: LOOPBACK, port: container.port(port), user, password },
      peer: { host: container.hostName, port },
    })),
    where: `in ${titles.length > 1 ? "containers" : "a container"}, on ${runtimeText(runtime)}`,
    privateText: set.privateText,
    failure: set.failure,
    kept,
    links: set.links,
    ready: async () => set.ready(),
    stop: () => set.stop(),
  };
}
