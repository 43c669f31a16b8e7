import type { BucketAdvice } from "../advisor/buckets/bucket-count.ts";
import { plural } from "../common/format.ts";
import { bullets, paragraph } from "./terminal.ts";

export function bucketsText({ buckets, rule, steps }: BucketAdvice): string {
  return [
    paragraph(`${plural(buckets, "bucket")} per partition, by the ${rule} rule.`),
    ...bullets("Steps (1 GB is 1024 MB)", steps),
    paragraph("This is a rule of thumb: check the key with layoutbench skew, and measure the count with a run."),
  ].join("\n\n");
}
