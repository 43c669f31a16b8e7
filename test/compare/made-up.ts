import { mersenne } from "pure-rand";
import { analyseRun, cellsOf } from "../../src/analysis/analyse-run.ts";
import { recordSchema } from "../../src/record/record.ts";

export function seededNormal(seed) {
  const random = mersenne(seed);
  const uniform = () => ((random.unsafeNext() >>> 0) + 0.5) / 2 ** 32;
  return () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
}

let made = 0;

/**
 * A run, by default of one query. `ms` gives a sample's time and `control` the control workload's; `physical` names the design
 * of layouts that share one; `edit` changes the record, and `facts` stand for the evidence.
 */
export function madeUpRun({
  engines = ["e"],
  layouts = ["a", "b"],
  queries = ["q"],
  rounds = 12,
  ms = (_layout, round) => 100 + round / 10,
  physical = {},
  control = undefined,
  interleaved = false,
  edit = () => {},
  facts = {},
} = {}) {
  const name = `run${++made}`;
  const each = engines.flatMap((target) => layouts.map((layout) => ({ target, layout })));
  const record = recordSchema.parse({
    formatVersion: 1,
    toolVersion: "0",
    command: [],
    state: "complete",
    failure: null,
    startedAt: new Date(made * 1000).toISOString(),
    finishedAt: null,
    scenario: {
      name: "made-up",
      baseline: layouts[0],
      queries: queries.map((name) => ({
        name,
        description: "",
        sql: "SELECT k\nFROM t",
        parameters: { n: 1 },
        variants: [],
        tables: ["t"],
      })),
      layouts: layouts.map((name) => ({
        name,
        description: "",
        tables: [{ name: "t", columns: [], derived: [], replicas: 1 }],
        settings: {},
        expect: [],
      })),
    },
    dataset: { description: "rows", fingerprint: "f", synthetic: true, scale: 1, tables: [] },
    hardware: { cpu: null, cores: 2, memoryBytes: 8e9, os: "Linux", node: "20" },
    method: { rounds, warmupRounds: 3, interleaved, seed: 1, timeoutMs: 1000 },
    targets: engines.map((id) => ({
      id,
      engine: "made-up",
      version: "1",
      topology: null,
      nodes: 3,
      sharedHost: false,
      shuffles: true,
      control: control && {
        workload: "w",
        samples: Array.from({ length: rounds }, (_, round) => ({ round, ms: control() })),
      },
      notes: [],
      failure: null,
    })),
    variants: each.map(({ target, layout }) => ({
      target,
      name: layout,
      physical: physical[layout] ?? layout,
      ddl: "ddl.sql",
      adaptations: [],
      notes: [],
      settings: {},
      tables: [],
    })),
    tasks: queries.map((name) => ({ name, reference: "duckdb", answer: null, notes: [] })),
    cells: each.flatMap(({ target, layout }) =>
      queries.map((task) => ({
        target,
        variant: layout,
        task,
        status: "ok",
        reason: null,
        samples: Array.from({ length: rounds }, (_, round) => ({ round, ms: ms(layout, round, target) })),
        evidence: {},
        probeFailure: null,
      })),
    ),
  });
  edit(record);
  const analysis = analyseRun(record, () => ({}));
  for (const cell of analysis.targets.flatMap(cellsOf)) Object.assign(cell.facts, facts);
  return { ...analysis, name };
}

/**
 * A run whose whole shifts by `wholeRun`, each layout by `cell` more, and each sample by `sample`.
 * With `machine`, it has a control workload, which shifts by that much together with the run.
 */
export function noisyRun(
  normal,
  { wholeRun = 0, cell = 0, sample = 0.1, slowdown = {}, layouts = [..."abcd"], machine = undefined },
) {
  const speed = machine === undefined ? undefined : machine * normal();
  const shared = wholeRun * normal() + (speed ?? 0);
  const shifts = Object.fromEntries(layouts.map((layout) => [layout, shared + cell * normal()]));
  return madeUpRun({
    layouts,
    control: speed === undefined ? undefined : () => 10 * Math.exp(speed + 0.03 * normal()),
    ms: (layout) => 100 * (slowdown[layout] ?? 1) * Math.exp(shifts[layout] + sample * normal()),
  });
}

/** Operators from a tree of `[operator, ...inputs]`, numbered from `firstId`. */
export function planOf(tree, firstId = 0) {
  const operators = [];
  const add = ([own, ...inputs]) => {
    const operator = { id: String(firstId + operators.length), name: own.kind, ...own };
    operators.push(operator);
    operator.inputs = inputs.map(add);
    return operator.id;
  };
  add(tree);
  return { operators };
}

export const scan = (table, rows = 1) => [{ kind: "scan", table, rows }];
export const hashed = (key, input) => [{ kind: "exchange", distribution: "hash", keys: [key] }, input];
export const join = (strategy, ...sides) => [{ kind: "join", strategy, type: "inner", keys: [["k", "j"]] }, ...sides];
export const COLOCATED = join("colocate", scan("sales"), scan("returns"));
export const SHUFFLED = join("shuffle", hashed("k", scan("sales")), hashed("j", scan("returns")));
