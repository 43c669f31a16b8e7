import { crcHash, dateOf, type Encoder, integerBytes, timestampOf } from "../mpp/crc-hash.ts";

const BILLION = 1_000_000_000n;

/** The whole part and the billionths, both signed, as the older decimal type had them. */
const legacyDecimal: Encoder = (value) => {
  const bytes = Buffer.alloc(12);
  bytes.writeBigInt64LE((value as bigint) / BILLION);
  bytes.writeInt32LE(Number((value as bigint) % BILLION), 8);
  return bytes;
};

/** Follows `crc32_hash` of the column classes in StarRocks' `be/src/column/`. */
export const bucketHash = crcHash({
  date: (value) => dateOf(value).toISOString().slice(0, 10),
  timestamp(value) {
    const { wholeSecond, microseconds } = timestampOf(value);
    const text = wholeSecond.toISOString().slice(0, 19).replace("T", " ");
    return microseconds === 0 ? text : `${text}.${String(microseconds).padStart(6, "0")}`;
  },
  // A column declared DECIMAL is never the 4-byte DECIMAL32, however few its digits.
  decimal: ({ precision, scale }) =>
    precision === 27 && scale === 9 ? legacyDecimal : integerBytes(precision <= 18 ? 8 : 16),
});
