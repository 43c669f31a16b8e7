import { Unavailable } from "../../../common/errors.ts";
import { formatList } from "../../../common/format.ts";
import { inNumericOrder } from "../../../common/lists.ts";
import type { Recipe } from "./recipe.ts";

/** The image tag for what followed the `@`: a line such as 3.3 or 4 is looked up, and a full tag is taken as it is. */
export function resolveTag({ name, title, versions }: Recipe, asked = versions.default): string {
  const lines = Object.keys(versions.lines);
  const fix = `Use ${formatList(
    lines.map((line) => `${name}@${line}`),
    "disjunction",
  )}, or a full version such as ${name}@${versions.default}.`;
  if (!/^\d+(\.\d+(\.\d+)*(-[\w.-]+)?)?$/.test(asked))
    throw new Unavailable(`"${asked}" is not a version of ${title}.`, fix);
  const line = lines.findLast((each) => each === asked || each.startsWith(`${asked}.`));
  const tag = versions.lines[line ?? ""] ?? asked;
  if (inNumericOrder(tag, versions.oldest) < 0) {
    throw new Unavailable(`${title} ${asked} is too old: ${versions.oldest} and later are supported.`, fix);
  }
  if (/^\d+(\.\d+)?$/.test(tag)) throw new Unavailable(`No image of the ${title} ${asked} line is known.`, fix);
  const fault = versions.broken?.[tag];
  if (fault) throw new Unavailable(`${title} ${tag} cannot be used: ${fault}.`, fix);
  return tag;
}
