import { plural } from "../common/format.ts";
import { list, text } from "../report/document.ts";
import { terminalText } from "../report/terminal.ts";
import { type BucketAdvice, RULES } from "./bucket-count.ts";

export function bucketsText({ buckets, rule, steps }: BucketAdvice): string {
  return terminalText(
    text(`${plural(buckets, "bucket")} per partition, by the ${RULES[rule].title} (--rule ${rule}).`),
    list(steps, "Steps (1 GB is 1024 MB)"),
    text("This is a rule of thumb: check the key with layoutbench skew, and measure the count with a run."),
  );
}
