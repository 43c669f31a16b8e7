import { z } from "zod";
import { DeadlinePassed, waitFor } from "../../cluster/waiting.ts";
import type { Evidence } from "../engine.ts";
import { executionSchema, isWhole, jobIdsOf, jobSchema, type Profile, stageSchema } from "./profile.ts";

const LISTENER_TIMEOUT_MS = 30_000;

export const SEVERAL_NODES_NOTE =
  "Spark's network bytes are the shuffle blocks read from other executors. It does not count broadcasts or results.";

const applicationSchema = z.object({ id: z.string(), name: z.string() });

/** A process that runs tasks. */
export interface Executor {
  host: string;
  cores: number;
}

async function get<T>(url: string, schema: z.ZodType<T>, signal: AbortSignal, ifMissing?: T): Promise<T> {
  const response = await fetch(url, { signal });
  const body = await response.text();
  if (response.status === 404 && ifMissing) return ifMissing;
  if (!response.ok) throw new Error(`Spark's REST API answered ${response.status}.`);
  return schema.parse(JSON.parse(body));
}

/** The monitoring API of one Spark application. */
export class SparkRest {
  readonly #api: string;
  readonly #application: string;

  private constructor(api: string, id: string) {
    this.#api = api;
    this.#application = `${api}/applications/${id}`;
  }

  static async find(
    uiUrl: string,
    isOurs: (application: z.infer<typeof applicationSchema>) => boolean,
    signal: AbortSignal,
  ): Promise<SparkRest | undefined> {
    const api = `${uiUrl}/api/v1`;
    const all = await get(`${api}/applications`, z.array(applicationSchema), signal);
    const ours = all.find(isOurs);
    return ours && new SparkRest(api, ours.id);
  }

  get host(): string {
    return new URL(this.#api).hostname;
  }

  async version(signal: AbortSignal): Promise<string> {
    return (await get(`${this.#api}/version`, z.object({ spark: z.string() }), signal)).spark;
  }

  async executors(signal: AbortSignal): Promise<Executor[]> {
    const schema = z.array(z.object({ hostPort: z.string(), totalCores: z.number() }));
    return (await get(`${this.#application}/executors`, schema, signal))
      .map(({ hostPort, totalCores }) => ({ host: hostPort.replace(/:\d+$/, ""), cores: totalCores }))
      .filter(({ cores }) => cores > 0);
  }

  /**
   * The plan and profile of the finished statement that starts with `tag`. Listeners feed this API some time after
   * the event, so this waits for them. If they never catch up, it gives what there is, which then reads as incomplete.
   */
  async evidence(tag: string, signal: AbortSignal): Promise<Evidence> {
    let evidence: Evidence = {};
    const attempt = async (signal: AbortSignal) => {
      const found = await this.#execution(tag, signal);
      if (!found) return false;
      const { planDescription, ...execution } = found;
      const profile = await this.#withStages(execution, signal);
      evidence = { "plan.txt": planDescription, "profile.json": `${JSON.stringify(profile)}\n` };
      // The operators' metrics are summed after the execution is marked as ended.
      const summed = profile.jobs.length === 0 || execution.nodes.some(({ metrics }) => metrics.length > 0);
      return summed && isWhole(profile);
    };
    await waitFor("Spark's profile", attempt, { timeoutMs: LISTENER_TIMEOUT_MS, intervalMs: 25, signal }).catch(
      (error) => {
        if (!(error instanceof DeadlinePassed)) throw error;
      },
    );
    return evidence;
  }

  async #execution(tag: string, signal: AbortSignal) {
    const all = await get(
      `${this.#application}/sql?details=false&planDescription=false&length=1000000`,
      z.array(z.object({ id: z.number(), description: z.string() })),
      signal,
    );
    // A command is followed by a second execution, which only returns its result.
    const first = all.find(({ description }) => description.startsWith(tag));
    const schema = executionSchema.extend({ planDescription: z.string() });
    return first && get(`${this.#application}/sql/${first.id}`, schema, signal);
  }

  async #withStages(execution: Profile["execution"], signal: AbortSignal): Promise<Profile> {
    const jobs = await Promise.all(
      jobIdsOf(execution).map((id) => get(`${this.#application}/jobs/${id}`, jobSchema, signal)),
    );
    const stageIds = [...new Set(jobs.flatMap((job) => job.stageIds))].sort((a, b) => a - b);
    const attempts = await Promise.all(
      stageIds.map((id) => get(`${this.#application}/stages/${id}?details=false`, z.array(stageSchema), signal, [])),
    );
    return { execution, jobs, stages: attempts.flat() };
  }
}
