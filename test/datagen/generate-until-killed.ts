// Dies the hard way after the first file, leaving no chance to clean up.
import { generate } from "../../datagen/index.ts";

await generate({ ...JSON.parse(process.argv[2]), onProgress: () => process.kill(process.pid, "SIGKILL") });
