/** The cause that each layout of `pitfalls` gets on every engine that shuffles. */
export const COMMON_CAUSES = {
  right: "",
  "missing-column": "missing-column",
  cast: "cast",
  "unequal-buckets": "unequal-buckets",
  "unpaired-keys": "unpaired-keys",
  "not-hashed": "not-hashed",
};

/** The same for the layouts that need colocation groups, which StarRocks and Doris have. */
export const COLOCATION_CAUSES = {
  "no-group": "no-group",
  "partitions-without-group": "partitions-without-group",
  "colocation-off": "setting",
};
