import { isWord, type Refusal, refuseCalls } from "../../sql/refusals.ts";
import { isSymbol } from "../../sql/tokens.ts";

/** `TRANSFORM`, `MAP` and `REDUCE` all name their command after `USING`, where a join has a bracket. */
const script: Refusal = (tokens) => {
  const found = tokens.some(
    (token, index) => isWord(token, /^using$/i) && /^(string|quoted-name)$/.test(tokens[index + 1]?.kind ?? ""),
  );
  return found ? "its USING runs a command on the server" : undefined;
};

/** As in csv.`/etc/passwd`. */
const fileAsTable: Refusal = (tokens) => {
  const format = tokens.find((token, index) => {
    const path = tokens[index + 2];
    const isFormat = /^(parquet|orc|csv|json|text|xml|avro|binaryfile|image|libsvm)$/i.test(token.text);
    return isFormat && isSymbol(tokens[index + 1], ".") && path?.kind === "quoted-name" && path.text.includes("/");
  });
  return format && `it reads a ${format.text} file of the server by its path`;
};

/** Spark has no read-only mode, so all that a SELECT can do beyond reading tables is refused here. */
export const REFUSALS: readonly Refusal[] = [
  refuseCalls("reflect try_reflect java_method", "runs any Java method on the server"),
  refuseCalls("identifier", "can name a function that cannot be checked"),
  script,
  fileAsTable,
];
