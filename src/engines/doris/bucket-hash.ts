import { crcHash, dateOf, integerBytes, timestampOf } from "../mpp/crc-hash.ts";

const packDate = (date: Date) => (date.getUTCFullYear() << 9) | ((date.getUTCMonth() + 1) << 5) | date.getUTCDate();
const packTime = (date: Date) => (date.getUTCHours() << 12) | (date.getUTCMinutes() << 6) | date.getUTCSeconds();

const [fourBytes, eightBytes] = [integerBytes(4), integerBytes(8)];

function decimalWidth(precision: number) {
  if (precision <= 9) return 4;
  return precision <= 18 ? 8 : 16;
}

/** Follows Doris' `RawValue::zlib_crc32`, and the bit fields of `DateV2ValueType` and `DateTimeV2ValueType`. */
export const bucketHash = crcHash({
  date: (value) => fourBytes(packDate(dateOf(value))),
  timestamp(value) {
    const { wholeSecond, microseconds } = timestampOf(value);
    const [date, time] = [BigInt(packDate(wholeSecond)), BigInt(packTime(wholeSecond))];
    return eightBytes((date << 37n) | (time << 20n) | BigInt(microseconds));
  },
  decimal: ({ precision }) => integerBytes(decimalWidth(precision)),
});
