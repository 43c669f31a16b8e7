import type { RunAnalysis, TargetAnalysis } from "../../analysis/analyse-run.ts";
import { formatList, plural } from "../../common/format.ts";
import { enginesConclusion, enginesNotes, enginesTables, machineNotes } from "../across-engines.ts";
import { conclusion, leaderSkew, verdict } from "../conclusion.ts";
import {
  blocks,
  type Content,
  type Document,
  detail,
  figures,
  finding,
  folded,
  list,
  problemList,
  remark,
  section,
  table,
  text,
  warning,
} from "../document.ts";
import { conditions, problems, runNotes, targetNotes, whyNot } from "../notes.ts";
import {
  CORRECTED_NOTE,
  PAIRED_NOTE,
  roundsNeededNote,
  scaleAndLinks,
  stateWarning,
  targetName,
  targetTitle,
} from "../run-text.ts";
import { renderTerminal } from "../terminal.ts";
import { bucketTable, concurrencyTable, definitionTable, paybackTable } from "./layout-tables.ts";
import { planFigures } from "./plan-figures.ts";
import { cellsFor, layoutTable, queryTable, stageTable, workTable } from "./query-tables.ts";
import { layoutSetup, type ReadFile, runSetup } from "./setup.ts";
import { rankingFigure, timeFigures } from "./time-figures.ts";
import {
  bucketFigures,
  loadFigures,
  savedWorkFigure,
  stageFigure,
  throughputFigure,
  volumeFigures,
} from "./volume-figures.ts";

export interface RunDocumentOptions {
  /** Without it, the stored DDL is left out. */
  read?: ReadFile;
  /** False for an analysis from `figuresOnly`, which has no SQL, plans or definitions to show. */
  details?: boolean;
}

const OVERALL_NOTE = "Each ratio is the geometric mean over the queries, of times that are compared within each round.";

const EXPECTATION_NOTE =
  "Expectation says whether the plan and its figures are what the scenario expects of the layout.";

const PAYBACK_NOTE =
  "Payback is the number of queries after which the time saved equals the load time. The counts are rough: a load is timed once, and the queries are taken to run equally often. For a new table, the cost is the extra load time beyond the baseline's. For rewriting an existing table, it is the whole load time.";

function overview({ record }: RunAnalysis, target: TargetAnalysis): Content {
  return [
    finding(conclusion(target)),
    problemList(problems(target)),
    figures([rankingFigure(target), savedWorkFigure(target)]),
    table(layoutTable(target)),
    // On a terminal the same note follows the queries' tables.
    target.ranking.some(({ overBaseline }) => overBaseline) && detail(remark(OVERALL_NOTE, CORRECTED_NOTE)),
    remark(`${targetTitle(target.target)}.`, conditions(record, target)),
  ];
}

function querySections({ record }: RunAnalysis, target: TargetAnalysis): Content {
  return record.tasks.map(({ name }, index) => {
    const cells = cellsFor(target, name);
    const compared = cells.some(({ comparison }) => comparison);
    const expected = cells.some(({ expectation }) => expectation.outcome);
    const note = remark(compared && PAIRED_NOTE, compared && CORRECTED_NOTE, expected && EXPECTATION_NOTE);
    return section(
      name,
      detail(remark(record.scenario.queries.find((query) => query.name === name)?.description)),
      table(queryTable(target, name)),
      remark(roundsNeededNote(cells.map(({ layout, comparison }) => [layout, comparison]))),
      // On a terminal the tables follow one another, so one note serves them all.
      index === record.tasks.length - 1 ? note : detail(note),
      figures([...timeFigures(cells), ...volumeFigures(cells, target.target.shuffles)]),
    );
  });
}

/** The evidence behind one engine's overview. */
function evidence(
  analysis: RunAnalysis,
  target: TargetAnalysis,
  { read, details = true }: RunDocumentOptions,
): Content {
  const { record } = analysis;
  const queries = record.tasks.map(({ name }) => name);
  const payback = paybackTable(target);
  const plans = details ? queries.map((query) => section(query, planFigures(target, query))) : [];
  return [
    querySections(analysis, target),
    section(
      `Under ${plural(record.method.concurrency ?? 0, "client")}`,
      table(concurrencyTable(target, record)),
      figures(queries.map((query) => throughputFigure(query, cellsFor(target, query)))),
    ),
    section(
      "Load, size and payback",
      figures(loadFigures(target)),
      table(payback),
      detail(remark(payback.rows.length > 0 && PAYBACK_NOTE)),
    ),
    section("Buckets", bucketTable(target, record), bucketFigures(target.layouts)),
    section("Why buckets went unused", list(whyNot(target))),
    section("Notes", list([...targetNotes(target, record), ...runNotes(analysis)])),
    detail(
      section("Plans", plans),
      section(
        "Work per query",
        table(workTable(target)),
        figures(queries.map((query) => stageFigure(query, cellsFor(target, query)))),
        folded("Stages", table(stageTable(target))),
      ),
      section("DDL and settings", details && read && layoutSetup(target, read)),
    ),
  ];
}

function acrossEngines(analysis: RunAnalysis): Content {
  const { rounds, interleaved } = analysis.record.method;
  const leaders = analysis.targets.map(
    (target) => `On ${targetName(target.target)}: ${[...verdict(target), ...leaderSkew(target)].join(" ")}`,
  );
  return section(
    "All engines",
    finding(enginesConclusion(analysis)),
    detail(list(leaders)),
    text(...machineNotes(analysis)),
    enginesTables(analysis).map(table),
    rounds > 0 && remark(interleaved && PAIRED_NOTE, CORRECTED_NOTE),
    list(enginesNotes(analysis)),
  );
}

/** The report of a run of layouts: the conclusion first, then the figures behind it. */
export function runDocument(analysis: RunAnalysis, options: RunDocumentOptions = {}): Document {
  const { record, targets } = analysis;
  const { details = true } = options;
  const engines = targets.length > 0 ? ` on ${formatList(record.targets.map(targetName))}` : "";
  const layouts = details && section({ title: "Layouts", detail: true }, table(definitionTable(record)));
  const engineSection = (target: TargetAnalysis) =>
    section(
      { title: targetName(target.target), contents: true },
      overview(analysis, target),
      evidence(analysis, target, options),
    );
  const results =
    targets.length > 1
      ? [acrossEngines(analysis), layouts, targets.map(engineSection)]
      : targets.map((target) => [overview(analysis, target), layouts, evidence(analysis, target, options)]);
  return {
    title: `${record.scenario.name}${engines}, ${scaleAndLinks(record)}`,
    blocks: blocks(
      detail(text(record.scenario.description)),
      !details &&
        remark("This page holds figures only. SQL, plans, table names and the engine's messages are withheld."),
      warning(stateWarning(record)),
      results,
      runSetup(record, details),
    ),
  };
}

export const terminalReport = (analysis: RunAnalysis): string => renderTerminal(runDocument(analysis));
