import { stringify } from "csv-stringify/sync";

const NUMBER = /^[+-]?\d+(\.\d+)?(e[+-]?\d+)?$/i;

/** NULL is an empty field and the empty text is `""`. Text that a spreadsheet would run gets a leading apostrophe. */
export function toCsv(rows: readonly (readonly (string | number | null)[])[]): string {
  const asText = (value: string) => ({
    value: /^[=+\-@\t\r]/.test(value) && !NUMBER.test(value) ? `'${value}` : value,
    quoted_empty: true,
  });
  return stringify([...rows], { cast: { string: asText } });
}
