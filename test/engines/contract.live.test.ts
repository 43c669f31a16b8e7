import { describe } from "vitest";
import { engineContract } from "./contract.ts";
import { liveEngines } from "./live.ts";

describe.each(liveEngines())("$title", ({ engine, request }) => engineContract(engine, request));
