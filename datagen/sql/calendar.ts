import type { Chunk } from "../chunks.ts";
import { CALENDAR_DAYS } from "../schema.ts";
import type { RetailSpec } from "../spec.ts";
import { dateOf, extend, selectTable, sequence } from "./query.ts";
import { businessId } from "./text.ts";

/** The day that TPC-DS takes for the present. */
const TODAY = "DATE '2003-01-08'";

const flag = (condition: string) => `CASE WHEN ${condition} THEN 'Y' ELSE 'N' END`;
const keyOf = (date: string) => `date_sk + ((${date})::DATE - calendar_date)`;
const isHoliday = (date: string) => flag(`month(${date}) * 100 + day(${date}) IN (101, 704, 1225)`);
const isCurrent = (period: string) =>
  flag(`date_trunc('${period}', calendar_date) = date_trunc('${period}', ${TODAY})`);

export function dateDimQuery(_spec: RetailSpec, chunk: Chunk): string {
  const query = extend(
    sequence("day_number", chunk),
    { date_sk: `day_number + ${CALENDAR_DAYS[0] - 1}` },
    { calendar_date: dateOf("date_sk") },
    {
      fy_year: "year(calendar_date)",
      dow: "dayofweek(calendar_date)",
      moy: "month(calendar_date)",
      qoy: "quarter(calendar_date)",
      week_seq: "(day_number + 6) // 7",
    },
    { quarter_seq: "(fy_year - 1900) * 4 + qoy" },
  );
  return selectTable("date_dim", query, {
    date_id: businessId("date_sk"),
    date: "calendar_date",
    month_seq: "(fy_year - 1900) * 12 + moy - 1",
    year: "fy_year",
    dom: "day(calendar_date)",
    fy_quarter_seq: "quarter_seq",
    fy_week_seq: "week_seq",
    day_name: "dayname(calendar_date)",
    quarter_name: "fy_year || 'Q' || qoy",
    holiday: isHoliday("calendar_date"),
    weekend: flag("dow IN (0, 6)"),
    following_holiday: isHoliday("calendar_date - 1"),
    first_dom: keyOf("date_trunc('month', calendar_date)"),
    last_dom: keyOf("last_day(calendar_date)"),
    same_day_ly: keyOf("calendar_date - INTERVAL 1 YEAR"),
    same_day_lq: keyOf("calendar_date - INTERVAL 3 MONTH"),
    current_day: isCurrent("day"),
    current_week: flag(`week_seq = (${TODAY} - DATE '1900-01-01' + 6) // 7`),
    current_month: isCurrent("month"),
    current_quarter: isCurrent("quarter"),
    current_year: isCurrent("year"),
  });
}
