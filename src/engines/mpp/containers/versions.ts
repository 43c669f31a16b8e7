import { type Unavailable, unavailable } from "../../../cluster/containers/runtime.ts";
import { formatList } from "../../../common/format.ts";
import { inNumericOrder } from "../../../common/lists.ts";
import type { Recipe } from "./recipe.ts";

/** The image tag for what followed the `@`: a line such as 3.3 or 4 is looked up, and a full tag is taken as it is. */
export function resolveTag({ name, title, versions }: Recipe, asked = versions.default): string | Unavailable {
  const lines = Object.keys(versions.lines);
  const fix = `Use ${formatList(
    lines.map((line) => `${name}@${line}`),
    "disjunction",
  )}, or a full version such as ${name}@${versions.default}.`;
  if (!/^\d+(\.\d+(\.\d+)*(-[\w.-]+)?)?$/.test(asked))
    return unavailable(`"${asked}" is not a version of ${title}.`, fix);
  const line = lines.findLast((each) => each === asked || each.startsWith(`${asked}.`));
  const tag = versions.lines[line ?? ""] ?? asked;
  if (inNumericOrder(tag, versions.oldest) < 0) {
    return unavailable(`${title} ${asked} is too old: ${versions.oldest} and later are supported.`, fix);
  }
  if (/^\d+(\.\d+)?$/.test(tag)) return unavailable(`No image of the ${title} ${asked} line is known.`, fix);
  const fault = versions.broken?.[tag];
  return fault ? unavailable(`${title} ${tag} cannot be used: ${fault}.`, fix) : tag;
}
