import { vi } from "vitest";
import { QUICK_JAVA } from "./java-options.ts";

// A Spark that we start inherits no variable, so the options join each process's own.
vi.mock("../../../src/engines/spark/launch.ts", async (original) => {
  const launch = await original();
  const quick = (role) => ({ ...role, env: { ...role.env, ...QUICK_JAVA } });
  return {
    ...launch,
    masterRole: (...args) => quick(launch.masterRole(...args)),
    workerRoles: (...args) => launch.workerRoles(...args).map(quick),
    driverRole: (...args) => quick(launch.driverRole(...args)),
  };
});
