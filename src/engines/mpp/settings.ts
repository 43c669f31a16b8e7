import { messageOf } from "../../common/errors.ts";
import { formatList } from "../../common/format.ts";
import type { LayoutRequest } from "../engine.ts";
import type { Connection } from "./connection.ts";
import { sessionSettings, switchedOff } from "./design.ts";
import { setStatement } from "./dialect.ts";
import type { Flavor } from "./flavor.ts";
import { rethrowIfFatal } from "./settle.ts";

/** Sets the session's variables, and none that are global, then reads them back. */
export async function applySettings(
  flavor: Flavor,
  connection: Connection,
  layout: LayoutRequest,
  resourceGroup: string | undefined,
  signal: AbortSignal,
) {
  const { ours, own } = sessionSettings(flavor, layout);
  const shipped = await connection.variables(signal);
  const lacking = Object.keys(ours).filter((name) => !shipped.has(name));
  const wanted = [...Object.entries(ours).filter(([name]) => shipped.has(name)), ...Object.entries(own)];
  if (resourceGroup !== undefined) wanted.push([flavor.resourceGroupVariable, resourceGroup]);
  for (const [name, value] of wanted) {
    await connection.configure(setStatement(name, value), signal).catch((error) => {
      rethrowIfFatal(error, signal);
      throw new Error(`${flavor.title} refused the setting ${name}: ${messageOf(error)}`);
    });
  }

  const variables = await connection.variables(signal);
  const stillOn = switchedOff(flavor).find((name) => !["false", "0"].includes(variables.get(name) ?? "false"));
  if (stillOn) throw new Error(`${stillOn} stays on although it was switched off, so timings would mislead.`);

  const settings: Record<string, string> = {};
  for (const name of [...wanted.map(([name]) => name), ...flavor.recorded].sort()) {
    // SHOW VARIABLES hides some that can be set.
    const value = variables.get(name) ?? (name in own ? await connection.value(`SELECT @@${name}`, signal) : undefined);
    if (value !== undefined) settings[name] = value;
  }
  const notes =
    lacking.length > 0 ? [`This version of ${flavor.title} has no ${formatList(lacking, "disjunction")} to set.`] : [];
  return { variables, settings, defaults: Object.fromEntries(shipped), notes };
}
