import { spawn } from "node:child_process";
import { fileURLToPath, pathToFileURL } from "node:url";
import type Docker from "dockerode";
import { shippedPath } from "../../common/shipped.ts";
import { type OwnerState, ownerRecord, ownerState } from "../owner.ts";
import type { Runtime } from "./runtime.ts";

const LABEL = {
  run: "layoutbench.run",
  engine: "layoutbench.engine",
  owner: "layoutbench.owner",
  keep: "layoutbench.keep",
};

/** What every container, volume and network of a cluster carries. */
export function labelsFor(run: string, engine: string, keep: boolean): Record<string, string> {
  return { [LABEL.run]: run, [LABEL.engine]: engine, [LABEL.owner]: ownerRecord(), [LABEL.keep]: String(keep) };
}

export interface Resource {
  kind: "container" | "volume" | "network";
  name: string;
  run: string;
  engine: string;
  owner: OwnerState;
  kept: boolean;
  remove(): Promise<void>;
}

export const statusOf = (error: unknown): number | undefined => (error as { statusCode?: number }).statusCode;

/** All that carries our label, or that of one run, in an order in which it can be removed. */
export async function listResources(docker: Docker, run?: string): Promise<Resource[]> {
  const filters = JSON.stringify({ label: [run ? `${LABEL.run}=${run}` : LABEL.run] });
  const [containers, { Volumes }, networks] = await Promise.all([
    docker.listContainers({ all: true, filters }),
    docker.listVolumes({ filters }),
    docker.listNetworks({ filters }),
  ]);
  const resource = (
    kind: Resource["kind"],
    name: string,
    labels: Record<string, string> | undefined,
    remove: () => Promise<unknown>,
  ): Resource => ({
    kind,
    name,
    run: labels?.[LABEL.run] ?? "",
    engine: labels?.[LABEL.engine] ?? "",
    owner: ownerState(labels?.[LABEL.owner] ?? ""),
    kept: labels?.[LABEL.keep] === "true",
    async remove() {
      await remove().catch((error) => {
        if (statusOf(error) !== 404) throw error;
      });
    },
  });
  return [
    ...containers.map(({ Id, Names, Labels }) =>
      resource("container", Names[0]?.slice(1) ?? Id, Labels, () =>
        docker.getContainer(Id).remove({ force: true, v: true }),
      ),
    ),
    ...(Volumes ?? []).map(({ Name, Labels }) =>
      resource("volume", Name, Labels, () => docker.getVolume(Name).remove()),
    ),
    ...networks.map(({ Id, Name, Labels }) => resource("network", Name, Labels, () => docker.getNetwork(Id).remove())),
  ];
}

/** Tries everything before it reports the first error. */
export async function removeCluster(docker: Docker, run: string): Promise<void> {
  const errors: unknown[] = [];
  for (const resource of await listResources(docker, run)) await resource.remove().catch((error) => errors.push(error));
  if (errors.length > 0) throw errors[0];
}

/** Node's arguments for `remove-main`, which is beside this file both in the source and in the build. */
function removalScript(): string[] {
  const beside = (name: string) => fileURLToPath(new URL(name, import.meta.url));
  if (import.meta.url.endsWith(".js")) return [beside("remove-main.js")];
  return ["--import", pathToFileURL(shippedPath("bin/typescript.js")).href, beside("remove-main.ts")];
}

/** If this process exits first, as on a second Ctrl-C, one that outlives it removes the cluster. Returns the undo. */
export function removeAtExit({ variables }: Runtime, run: string): () => void {
  const handOver = () => {
    const env = { ...process.env, ...variables };
    spawn(process.execPath, [...removalScript(), run], { env, detached: true, stdio: "ignore" });
  };
  process.on("exit", handOver);
  return () => process.off("exit", handOver);
}
