import { Command, InvalidArgumentError, Option } from "commander";
import type { RetailSpec } from "../../datagen/spec.ts";

const DECIMAL = /^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

export function positiveNumber(text: string): number {
  if (!DECIMAL.test(text) || Number(text) <= 0 || !Number.isFinite(Number(text)))
    throw new InvalidArgumentError("Give a number above 0, such as 10 or 0.5.");
  return Number(text);
}

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (!/^\d+$/.test(text) || Number(text) < least || Number(text) > most) {
      throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
    }
    return Number(text);
  };
}

export const repeatable = (text: string, earlier: string[] = []): string[] => [...earlier, text];

/** Parses one value, or several between commas. */
export function oneOrList<Value>(parse: (text: string) => Value): (text: string) => Value | Value[] {
  return (text) => {
    const parts = text.split(",").map((part) => part.trim());
    if (parts.length > 1 && parts.at(-1) === "") {
      throw new InvalidArgumentError("The list ends in a comma. Write it with no space after its commas.");
    }
    const values = [...new Set(parts.map(parse))];
    return values.length > 1 ? values : (values[0] as Value);
  };
}

/** In `--network`. */
export const UNLIMITED = "unlimited";

export const DEFAULT_SEED = 42;

export const scaleOption = () =>
  new Option("--scale <S>", "data size; 1 is 2.9 million sales rows").argParser(positiveNumber).default(1);
export const projectOption = () =>
  new Option(
    "--project <SIZE>",
    "extrapolate a run of several sizes to this scale, or to this sample share (1 is the whole table)",
  ).argParser(positiveNumber);
export const seedOption = (variants = "layouts") =>
  new Option("--seed <N>", `random seed for the data and for the order of ${variants}`)
    .argParser(wholeNumber(0, 2 ** 31 - 1))
    .default(DEFAULT_SEED);
export const nodesOption = (description: string) =>
  new Option("--nodes <N>", description).argParser(wholeNumber(1, 64));
export const layoutOption = () =>
  new Option("--layout <NAME>", "only this layout and the baseline; repeatable").argParser(repeatable);

export const encodingOption = (description: string) =>
  new Option("--encoding <NAME>", description).choices(["utf-8", "utf-16", "latin-1"]);

export const imageOption = (example: string) =>
  new Option(
    "--image <[[ENGINE:]ROLE=]IMAGE>",
    `use this in place of an official image, such as ${example}; repeatable`,
  ).argParser(repeatable);
export const timeoutOption = (what: string) =>
  new Option("--timeout <SECONDS>", `cancel ${what} after this long`).argParser(positiveNumber).default(600);
export const outOption = () => new Option("--out <DIR>", "the run folder (default: a new one under results/)");

export function skewOption(): Option {
  return new Option("--skew <KEY=SHARE>", "give one hot customer or item this share of the sales rows").argParser(
    (text, earlier: RetailSpec["skew"]) => {
      const [, key, share] = text.match(/^(customer|item)[=:]\s*(\d*\.?\d+)$/) ?? [];
      if (!key) throw new InvalidArgumentError("Write customer=0.3 or item=0.05.");
      return { ...earlier, [key]: Number(share) };
    },
  );
}

/** A timer set for longer fires at once. */
export const timeoutMs = (seconds: number): number => Math.min(seconds * 1000, 2 ** 31 - 1);

/** Options as arguments. URLs and image names may hold a host, so they stand as placeholders. */
export function storedFlags(values: Record<string, string | number | boolean | string[] | undefined>): string[] {
  function placeholder(name: string, value: string): string {
    if (name === "url") return "URL";
    return name === "image" ? value.replace(/^([\w@.:-]+=)?.*/s, "$1IMAGE") : value;
  }
  return Object.entries(values).flatMap(([name, given]) => {
    if (typeof given === "boolean") return given ? `--${name}` : [];
    return [given ?? []].flat().flatMap((value) => [`--${name}`, placeholder(name, String(value))]);
  });
}

/** A command with what every command has: an example in its help, and `--json`. */
export function command(name: string, description: string, example: string): Command {
  return new Command(name)
    .description(description)
    .option("--json", "print the result, or the error, as JSON")
    .addHelpText("after", `\nExample:\n  layoutbench ${name} ${example}`.trimEnd());
}
