import { installedSpark } from "./harness.ts";

/** Test files that run side by side would each download Spark. */
export async function setup() {
  await installedSpark();
}
