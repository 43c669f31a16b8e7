import {
  acrossTargets,
  type CrossCell,
  type DifferingDefault,
  differingDefaults,
  machineRatios,
} from "../analysis/across-targets.ts";
import type { RunAnalysis } from "../analysis/analyse-run.ts";
import { formatDuration, formatList, plural } from "../common/format.ts";
import { formatRatio } from "./figures.ts";
import { verdictText } from "./run/query-tables.ts";
import { ratioText, type Table, tabulate } from "./tables.ts";

const several = ({ targets }: RunAnalysis) => targets.length > 1;

/** How each further engine stands to the first. Empty for one engine, as are the tables and notes. */
export function enginesConclusion(analysis: RunAnalysis): string[] {
  const [first, ...others] = analysis.targets;
  const cells = acrossTargets(analysis);
  return others.map((target) => {
    const verdicts = cells.flatMap((each) => (each.target === target && each.overFirst?.verdict) || []);
    const [firstId, id] = [first?.target.id, target.target.id];
    if (verdicts.length === 0) return `${id} has no timed query to compare with ${firstId}.`;
    const words = {
      faster: "faster",
      slower: "slower",
      same: "the same within 5%",
      inconclusive: "not shown to differ",
    };
    const counts = Object.entries(words).flatMap(([verdict, word]) => {
      const count = verdicts.filter((each) => each === verdict).length;
      return count > 0 ? `${word} in ${count}` : [];
    });
    return `Of ${plural(verdicts.length, "comparison")} with ${firstId} (each of one layout on one query), ${id} is ${formatList(counts)}.`;
  });
}

function timeText(found: CrossCell | undefined): string {
  if (!found) return "";
  const { medianMs, unchecked } = found.cell;
  if (medianMs === null) return verdictText(found.cell);
  return `${formatDuration(medianMs)}${unchecked === undefined ? "" : ", unchecked"}`;
}

/** A layout × engine table per query, then the defaults that differ. */
export function enginesTables(analysis: RunAnalysis): Table[] {
  if (!several(analysis)) return [];
  const { record, targets } = analysis;
  const cells = acrossTargets(analysis);
  const corrected = machineRatios(analysis).length > 0;
  const matrices = record.tasks.map(({ name: query }) =>
    tabulate(`${query}, by engine`, record.scenario.layouts, [
      { heading: "Layout", text: ({ name }) => name },
      ...targets.flatMap((target) => {
        const find = (layout: { name: string }) =>
          cells.find((each) => each.target === target && each.cell.query === query && each.cell.layout === layout.name);
        return [
          { heading: target.target.id, numeric: true, text: (layout: { name: string }) => timeText(find(layout)) },
          {
            heading: `÷ ${targets[0]?.target.id} (${corrected ? "adjusted, " : ""}95% CI)`,
            numeric: true,
            text: (layout: { name: string }) => ratioText(find(layout)?.overFirst),
          },
          { heading: "Verdict", text: (layout: { name: string }) => find(layout)?.overFirst?.verdict ?? "" },
        ];
      }),
    ]),
  );
  const defaults = tabulate<DifferingDefault>("Defaults that differ", differingDefaults(analysis), [
    { heading: "Setting", text: ({ name }) => name },
    ...record.targets.map(({ id }) => ({
      heading: id,
      text: ({ values }: DifferingDefault) => new Map(values).get(id) ?? "",
    })),
  ]);
  return defaults.rows.length > 0 ? [...matrices, defaults] : matrices;
}

/** Without this, a ratio between engines could seem to contradict their medians. */
export function machineNotes(analysis: RunAnalysis): string[] {
  const first = analysis.record.targets[0]?.id;
  return machineRatios(analysis).map(
    ({ target, ratio }) =>
      `The ratios between engines are adjusted for the machine's speed, and the medians are not. While ${target} was timed, a fixed control query took ${formatRatio(ratio)} as long as while ${first} was, so the ratios are divided by that factor.`,
  );
}

export function enginesNotes(analysis: RunAnalysis): string[] {
  if (!several(analysis) || analysis.record.method.rounds === 0) return [];
  const { method, targets } = analysis.record;
  const listed = targets.filter(({ defaults }) => Object.keys(defaults).length > 0).map(({ engine }) => engine);
  const comparable = new Set(listed).size < listed.length;
  return [
    method.interleaved
      ? "The engines were running at the same time and were timed in the same rounds, so they are compared round by round. Each was started only once, and its speed can vary by chance from one start to the next."
      : "The engines ran in turn, so they are compared with an unpaired test, as separate runs are.",
    "Each ran with its own defaults, and all answers were checked against the same reference.",
    ...(comparable && differingDefaults(analysis).length === 0
      ? ["The documented boolean and numeric settings that they share have the same defaults."]
      : []),
  ];
}
