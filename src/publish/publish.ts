import { dirname } from "node:path";
import { checkWritable } from "../common/output.ts";
import { isExtraction, RunFolder } from "../record/run-folder.ts";
import { extractionMarkdown, type PublicExtraction, publicExtraction } from "./extractions.ts";
import { blockChange } from "./marked-block.ts";
import { type Change, siteChange } from "./own-files.ts";
import { publisherText } from "./private-text.ts";
import { type PublicRun, publicRun } from "./public-run.ts";
import { readmeSection, reportLink } from "./readme-block.ts";
import { siteFiles } from "./site.ts";

export interface PublishRequest {
  out?: string;
  readme?: string;
  details?: boolean;
  /** Only find out what is stale. */
  check?: boolean;
  cacheFolder: string;
}

export interface Published {
  runs: { id: string; scenario: string; state: string; details: boolean }[];
  /** `stale` is as it was found. */
  outputs: { path: string; stale: boolean }[];
  notices: string[];
}

const isLayoutRun = (run: PublicRun | PublicExtraction): run is PublicRun => !isExtraction(run.analysis.record);

/** Every refusal comes before the first write. */
export async function publish(paths: readonly string[], request: PublishRequest): Promise<Published> {
  const { out, readme, details } = request;
  if (out && !request.check) checkWritable(out);
  if (readme && !request.check) checkWritable(dirname(readme));
  const privateText = publisherText(request.cacheFolder);
  const sources = paths
    .map((path) => RunFolder.open(path))
    .map((folder) => {
      const record = folder.readAnyRecord();
      const run = isExtraction(record)
        ? publicExtraction(folder, record, privateText)
        : publicRun(folder, { details, privateText });
      return { path: folder.path, run };
    })
    .filter(({ run }, index, all) => all.findIndex((other) => other.run.id === run.id) === index);
  const runs = sources.map(({ run }) => run);
  const notices = sources
    .filter(({ run }) => !run.details)
    .map(({ path }) => `${path} ran on your own data, so only its figures are published. --details adds the rest.`);

  const changes: [path: string, change: Change][] = [];
  const extractions = runs.flatMap((run) => (isLayoutRun(run) ? [] : run));
  if (out) changes.push([out, siteChange(out, await siteFiles(runs.filter(isLayoutRun), extractions))]);
  if (readme) {
    const block = () =>
      sources.map(({ path, run }) => {
        const link = reportLink(readme, path, run);
        if ("whyNot" in link) notices.push(`The report of ${path} is not linked, as ${link.whyNot}.`);
        const href = "href" in link ? link.href : undefined;
        return isLayoutRun(run) ? readmeSection(run, href) : extractionMarkdown(run, href);
      });
    changes.push([readme, blockChange(readme, () => block().join("\n\n"))]);
  }
  if (!request.check) for (const [, change] of changes) change.apply();

  return {
    runs: runs.map(({ id, details, analysis: { record } }) => ({
      id,
      scenario: isExtraction(record) ? "extract" : record.scenario.name,
      state: record.state,
      details,
    })),
    outputs: changes.map(([path, { stale }]) => ({ path, stale })),
    notices,
  };
}
