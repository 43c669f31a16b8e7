import { plural } from "../common/format.ts";
import { bullets, paragraph } from "../report/terminal.ts";
import { type BucketAdvice, RULES } from "./bucket-count.ts";

export function bucketsText({ buckets, rule, steps }: BucketAdvice): string {
  return [
    paragraph(`${plural(buckets, "bucket")} per partition, by the ${RULES[rule].title} (--rule ${rule}).`),
    ...bullets("Steps (1 GB is 1024 MB)", steps),
    paragraph("This is a rule of thumb: check the key with layoutbench skew, and measure the count with a run."),
  ].join("\n\n");
}
