/** A test's Spark ends before the optimising compiler has repaid the core that it takes. */
export const QUICK_JAVA = { JAVA_TOOL_OPTIONS: "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m" };
