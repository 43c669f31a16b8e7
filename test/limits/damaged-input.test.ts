import fc from "fast-check";
import { expect, test } from "vitest";
import { PARSERS } from "./parsers.ts";

const share = fc.noBias(fc.nat(9999)).map((n) => n / 10_000);
const MARKS = [..."'\"`\\()[]{}|,;:=*&%#@?- \t\n\0é", "/*", "--", "__proto__", "constructor", "null", "1e999", "-1"];
const mark = fc.noBias(fc.constantFrom(...MARKS));

function spliced(text, where, length, put) {
  const at = Math.floor(where * text.length);
  return text.slice(0, at) + put + text.slice(at + length);
}

function withWord(text, where, put) {
  const words = [...text.matchAll(/[\w.]+/g)];
  const word = words[Math.floor(where * words.length)];
  return word ? text.slice(0, word.index) + put + text.slice(word.index + word[0].length) : text;
}

const damage = fc.oneof(
  fc.tuple(share, fc.nat(3), mark).map((how) => (text) => spliced(text, ...how)),
  fc.tuple(share, fc.nat(200)).map((how) => (text) => spliced(text, ...how, "")),
  fc.tuple(share, mark).map((how) => (text) => withWord(text, ...how)),
  fc.tuple(share, share).map(
    ([to, from]) =>
      (text) =>
        spliced(text, to, 0, text.slice(from * text.length).slice(0, 80)),
  ),
);

test.each(PARSERS)("$name, damaged, is read or refused in the stated way", async ({ name, sample, read, refusal }) => {
  await read(sample);
  const property = fc.asyncProperty(fc.array(damage, { minLength: 1, maxLength: 3 }), async (steps) => {
    const text = steps.reduce((sofar, step) => step(sofar), sample);
    try {
      await read(text);
    } catch (error) {
      expect(refusal && error instanceof refusal, `${error.stack}\n${text}`).toBe(true);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: /scenario|log|export/.test(name) ? 30 : 100, endOnFailure: true });
});
