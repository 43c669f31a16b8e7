import type { KnownTable, Tables } from "../../src/advisor/tables/tables.ts";
import type { ColumnType } from "../../src/common/table.ts";

// A made-up grocer that sells in shops, online and to the trade. All sizes are invented.

const TYPES: Record<string, ColumnType> = { n: "BIGINT", i: "INTEGER", t: "VARCHAR", d: "DATE", m: "DECIMAL(12,2)" };
const CHANNELS = ["shop", "online", "trade"];
const KEYS: Record<string, number> = {
  day_id: 1826,
  product_id: 200_000,
  customer_id: 5_000_000,
  address_id: 3_000_000,
  outlet_id: 400,
  campaign_id: 900,
  supplier_id: 8000,
  depot_id: 30,
  carrier_id: 12,
  reason_id: 40,
  employee_id: 25_000,
  brand_id: 1500,
  category_id: 120,
  region_id: 20,
  segment_id: 16,
};

/** Columns are `name:type:distinct`. A bare name is one of `KEYS`. */
const SCHEMA: [name: string, rows: number, columns: string][] = [
  ...CHANNELS.flatMap((channel, index): [string, number, string][] => {
    const rows = 800_000_000 / 2 ** index;
    const order = `order_id:n:${rows / 10}`;
    return [
      [
        `${channel}_lines`,
        rows,
        `${order} day_id product_id customer_id outlet_id campaign_id units:i:100 price:m:20000 revenue:m:900000 margin:m:500000`,
      ],
      [
        `${channel}_refunds`,
        rows / 16,
        `order_id:n:${rows / 20} day_id product_id customer_id reason_id refunded_units:i:100 refund:m:400000`,
      ],
    ];
  }),
  ["stock", 300_000_000, "day_id product_id depot_id on_hand:i:1000"],
  ["shipments", 60_000_000, "order_id:n:40000000 day_id depot_id carrier_id address_id days_taken:i:30 freight:m:9000"],
  ["purchases", 40_000_000, "purchase_id:n:4000000 day_id product_id supplier_id depot_id bought:i:5000 cost:m:700000"],
  ["visits", 1_500_000_000, "session_id:n:200000000 day_id customer_id product_id campaign_id seconds:i:600"],
  ["calendar", 1826, "day_id day_date:d:1826 year_no:i:5 quarter_no:i:4 month_no:i:12 week_no:i:261 weekday:i:7"],
  ["products", 200_000, "product_id brand_id category_id supplier_id title:t:190000 colour:t:30 list_price:m:9000"],
  ["customers", 5_000_000, "customer_id address_id segment_id full_name:t:3000000 born:i:70 joined:d:1826"],
  ["addresses", 3_000_000, "address_id region_id city:t:900 postcode:t:40000"],
  ["outlets", 400, "outlet_id region_id outlet_name:t:400 floor_area:i:350"],
  ["campaigns", 900, "campaign_id medium:t:6 budget:m:700"],
  ["suppliers", 8000, "supplier_id region_id supplier_name:t:8000"],
  ["depots", 30, "depot_id region_id depot_name:t:30"],
  ["carriers", 12, "carrier_id carrier_name:t:12"],
  ["reasons", 40, "reason_id reason:t:40"],
  ["employees", 25_000, "employee_id outlet_id manager_id:n:2000 salary:m:6000"],
  ["brands", 1500, "brand_id brand:t:1500"],
  ["categories", 120, "category_id category:t:120 department:t:10"],
  ["regions", 20, "region_id region:t:20 country:t:3"],
  ["segments", 16, "segment_id segment:t:16"],
];

const columnsOf = (columns: string) =>
  columns.split(" ").map((column) => {
    const [name = "", type = "n", distinct = KEYS[name]] = column.split(":");
    return { name, type: TYPES[type] ?? "BIGINT", distinct: Number(distinct) };
  });

export const reportingTables: KnownTable[] = SCHEMA.map(([name, rows, columns]) => ({
  name,
  database: null,
  columns: columnsOf(columns).map(({ name, type }) => ({ name, type })),
  otherColumns: [],
  rows,
  storedBytes: rows * columnsOf(columns).length * 3,
  current: { replicas: 1 },
  partitions: 1,
}));

/** By table, then by column. */
export const distinctCounts: Record<string, Record<string, number>> = Object.fromEntries(
  SCHEMA.map(([name, , columns]) => [
    name,
    Object.fromEntries(columnsOf(columns).map((column) => [column.name, column.distinct])),
  ]),
);

/** The schema as a source that knows distinct counts and nothing else. */
export const reportingSource: Tables = {
  description: "a made-up grocer's tables",
  list: reportingTables,
  statistics: async (table, column) => ({
    distinct: distinctCounts[table]?.[column] ?? null,
    nullShare: 0,
    range: null,
    meanBytes: null,
  }),
  distinct: async (table, columns) =>
    Math.min(
      reportingTables.find(({ name }) => name === table)?.rows ?? 0,
      columns.reduce((product, column) => product * (distinctCounts[table]?.[column] ?? 1), 1),
    ),
  changeShare: async () => null,
  matchingShare: async () => null,
  skew: async () => null,
  sizeRatio: async () => null,
};

/** `$L` and `$R` are a channel's lines and refunds, and `$O` is the next channel's lines. */
const PER_CHANNEL: Record<string, string> = {
  refund_rate: `SELECT l.product_id, sum(refunded_units) / sum(units) AS rate FROM $L l
    LEFT JOIN $R r ON r.order_id = l.order_id AND r.product_id = l.product_id GROUP BY 1 ORDER BY rate DESC LIMIT 100`,
  category_rollup: `SELECT department, category, sum(margin), grouping(category) AS level_no,
    rank() OVER (PARTITION BY grouping(category), department ORDER BY sum(margin) DESC)
    FROM $L JOIN products USING (product_id) JOIN categories USING (category_id) GROUP BY ROLLUP (department, category)`,
  heavy_refunders: `WITH totals AS (SELECT customer_id, reason_id, sum(refund) AS total FROM $R r, calendar c
    WHERE r.day_id = c.day_id AND year_no = 2023 GROUP BY customer_id, reason_id)
    SELECT full_name FROM totals t, customers c WHERE t.customer_id = c.customer_id
    AND total > (SELECT 1.2 * avg(total) FROM totals u WHERE u.reason_id = t.reason_id) ORDER BY 1 LIMIT 100`,
  yearly_growth: `WITH yearly AS (SELECT customer_id, year_no, sum(revenue) AS spent FROM $L JOIN calendar USING (day_id) GROUP BY ALL)
    SELECT a.customer_id, b.spent / a.spent FROM yearly a, yearly b
    WHERE a.customer_id = b.customer_id AND a.year_no = 2022 AND b.year_no = 2022 + 1 AND b.spent > a.spent`,
  loyal_to_channel: `SELECT count(*) FROM (SELECT customer_id, day_id FROM $L EXCEPT SELECT customer_id, day_id FROM $O) only_here`,
  moving_average: `SELECT outlet_id, week_no, avg(sum(revenue)) OVER recent, max(sum(revenue)) OVER recent
    FROM $L l JOIN calendar c ON c.day_id = l.day_id GROUP BY outlet_id, week_no
    WINDOW recent AS (PARTITION BY outlet_id ORDER BY week_no ROWS 3 PRECEDING)`,
  basket_pairs: `SELECT a.product_id, b.product_id AS other, count(*) AS baskets FROM $L a JOIN $L b
    ON a.order_id = b.order_id AND a.product_id < b.product_id WHERE a.day_id BETWEEN 1700 AND 1730 GROUP BY 1, 2 HAVING baskets > 50`,
  clean_split_orders: `SELECT count(DISTINCT order_id), sum(revenue) FROM $L l
    WHERE EXISTS (SELECT 1 FROM $L m WHERE m.order_id = l.order_id AND m.outlet_id <> l.outlet_id)
    AND NOT EXISTS (SELECT * FROM $R r WHERE r.order_id = l.order_id)`,
  latest_order: `SELECT customer_id, order_id, revenue FROM $L
    QUALIFY row_number() OVER (PARTITION BY customer_id ORDER BY day_id DESC) = 1`,
  net_by_day: `SELECT day_date, sum(amount) FROM (SELECT day_id, revenue AS amount FROM $L UNION ALL SELECT day_id, -refund FROM $R) flows
    JOIN calendar USING (day_id) WHERE day_date BETWEEN DATE '2023-03-01' AND DATE '2023-03-01' + INTERVAL 30 DAY GROUP BY day_date`,
  small_orders: `SELECT sum(revenue) / 5 FROM $L l, products p WHERE p.product_id = l.product_id AND colour = 'green'
    AND units < (SELECT 0.2 * avg(units) FROM $L WHERE product_id = p.product_id)`,
  large_orders: `SELECT full_name, order_id, sum(units) FROM customers NATURAL JOIN $L
    WHERE order_id IN (SELECT order_id FROM $L GROUP BY order_id HAVING sum(units) > 900) GROUP BY 1, 2 ORDER BY 3 DESC LIMIT 20`,
  regional_cube: `SELECT country, segment, medium, avg(price), count(DISTINCT l.customer_id) FROM $L l, customers c, addresses a, regions g, segments s, campaigns m
    WHERE l.customer_id = c.customer_id AND c.address_id = a.address_id AND a.region_id = g.region_id
    AND c.segment_id = s.segment_id AND l.campaign_id = m.campaign_id GROUP BY CUBE (country, segment, medium)`,
  bought_again: `SELECT l.product_id, sum(l.units), sum(o.units) FROM $L l JOIN $R r USING (order_id, product_id)
    JOIN $O o ON o.customer_id = r.customer_id AND o.product_id = r.product_id AND o.day_id > r.day_id GROUP BY l.product_id`,
  channel_overlap: `WITH here AS (SELECT DISTINCT customer_id, product_id FROM $L), there AS (SELECT DISTINCT customer_id, product_id FROM $O)
    SELECT count(here.customer_id), count(there.customer_id), count(*) FROM here FULL JOIN there USING (customer_id, product_id)`,
  price_bands: `SELECT CASE WHEN (SELECT count(*) FROM $L WHERE units <= 20) > 1000 THEN (SELECT avg(price) FROM $L WHERE units <= 20)
    ELSE (SELECT avg(refund) FROM $R) END FROM reasons WHERE reason_id = 1`,
  short_of_stock: `SELECT depot_name, l.product_id, count(*) FROM $L l JOIN stock s ON s.product_id = l.product_id AND s.day_id = l.day_id
    JOIN depots d ON d.depot_id = s.depot_id LEFT JOIN campaigns c ON c.campaign_id = l.campaign_id
    WHERE on_hand < units AND (c.medium IS NULL OR c.medium <> 'mail') GROUP BY 1, 2`,
  mixed_offers: `SELECT sum(revenue) FROM $L l, products p WHERE (p.product_id = l.product_id AND colour = 'red' AND units BETWEEN 1 AND 10)
    OR (p.product_id = l.product_id AND colour = 'blue' AND units > 30)`,
  top_brands: `WITH ranked AS (WITH sold AS (SELECT brand_id, category_id, sum(revenue) AS total FROM $L JOIN products USING (product_id) GROUP BY 1, 2)
    SELECT *, dense_rank() OVER (PARTITION BY category_id ORDER BY total DESC) AS place FROM sold)
    SELECT brand, ranked.* FROM ranked JOIN brands USING (brand_id) WHERE place <= 3`,
  above_average_outlets: `SELECT outlet_id, avg(margin) FROM $L l GROUP BY outlet_id
    HAVING avg(margin) > (SELECT avg(margin) FROM $O o WHERE o.outlet_id = l.outlet_id)`,
  reachable_customers: `SELECT segment_id, count(*) FROM customers c WHERE born > 1980 AND (EXISTS (SELECT 1 FROM $L l WHERE l.customer_id = c.customer_id)
    OR c.customer_id IN (SELECT customer_id FROM $R WHERE refund > 100)) GROUP BY segment_id`,
  delivery_times: `SELECT carrier_name, sum(CASE WHEN days_taken <= 2 THEN revenue ELSE 0 END), sum(freight)
    FROM (SELECT order_id, sum(revenue) AS revenue FROM $L GROUP BY order_id) orders
    RIGHT JOIN shipments USING (order_id) JOIN carriers USING (carrier_id) GROUP BY carrier_name WITH ROLLUP`,
  days_between_orders: `WITH orders (who, what, placed) AS (SELECT customer_id, order_id, min(day_id) FROM $L GROUP BY 1, 2),
    gaps AS (SELECT who, placed - lag(placed) OVER (PARTITION BY who ORDER BY placed) AS gap FROM orders)
    SELECT floor(gap / 7) AS weeks, count(DISTINCT who) FROM gaps WHERE gap IS NOT NULL GROUP BY weeks`,
  conversion: `SELECT v.campaign_id, count(DISTINCT session_id), count(DISTINCT order_id) FROM visits v LEFT JOIN $L l
    ON l.customer_id = v.customer_id AND l.product_id = v.product_id AND l.day_id = v.day_id + 1 WHERE v.day_id >= 1800 GROUP BY 1`,
  never_refunded: `SELECT title, (SELECT max(price) FROM $L l WHERE l.product_id = p.product_id) AS best FROM products p
    WHERE product_id NOT IN (SELECT product_id FROM $R) ORDER BY best DESC LIMIT 50`,
  refund_reasons: `SELECT reason, year_no, sum(refund), sum(refund) / sum(sum(refund)) OVER () FROM $R JOIN reasons USING (reason_id)
    JOIN calendar USING (day_id) GROUP BY GROUPING SETS ((reason, year_no), (year_no), ())`,
  cohorts: `WITH firsts AS (SELECT customer_id, min(day_id) AS first_day FROM $L GROUP BY 1)
    SELECT year_no, month_no, (l.day_id - first_day) DIV 30 AS age, sum(revenue) FROM firsts f
    JOIN $L l ON l.customer_id = f.customer_id JOIN calendar c ON c.day_id = first_day GROUP BY 1, 2, 3`,
};

const ALL_LINES = CHANNELS.map((channel) => `SELECT '${channel}' AS channel, * FROM ${channel}_lines`).join(
  " UNION ALL ",
);

const ACROSS_CHANNELS: Record<string, string> = {
  everywhere: `SELECT count(*) FROM (${CHANNELS.map((channel) => `SELECT customer_id FROM ${channel}_lines`).join(" INTERSECT ")}) loyal`,
  channel_totals: `SELECT channel, quarter_no, sum(revenue) FROM (${ALL_LINES}) l JOIN calendar USING (day_id) WHERE year_no = 2023 GROUP BY ROLLUP (channel, quarter_no)`,
  best_customers: `WITH sales AS (${ALL_LINES}), spend AS (SELECT customer_id, sum(revenue) AS total FROM sales GROUP BY 1),
    best AS (SELECT customer_id FROM spend WHERE total > 0.5 * (SELECT max(total) FROM spend))
    SELECT channel, sum(margin) FROM sales WHERE customer_id IN (SELECT * FROM best) GROUP BY channel`,
  any_refund: `SELECT full_name FROM customers c WHERE EXISTS (SELECT 1 FROM shop_refunds s WHERE s.customer_id = c.customer_id
    UNION ALL SELECT 1 FROM online_refunds o WHERE o.customer_id = c.customer_id)`,
  stock_swings: `WITH monthly AS (SELECT depot_id, product_id, month_no, stddev_samp(on_hand) / avg(on_hand) AS swing
    FROM stock JOIN calendar USING (day_id) WHERE year_no = 2023 GROUP BY 1, 2, 3)
    SELECT a.*, b.swing AS next_swing FROM monthly a JOIN monthly b USING (depot_id, product_id) WHERE b.month_no = a.month_no + 1 AND a.swing > 1`,
  cheapest_supplier: `SELECT supplier_name, p.product_id FROM purchases p JOIN suppliers s USING (supplier_id)
    WHERE cost = (SELECT min(cost) FROM purchases q JOIN depots d USING (depot_id) WHERE q.product_id = p.product_id AND d.region_id = s.region_id)`,
  overstocked_suppliers: `SELECT supplier_name FROM suppliers WHERE supplier_id IN (SELECT supplier_id FROM purchases p
    WHERE product_id IN (SELECT product_id FROM products WHERE title LIKE 'Organic%')
    AND bought > (SELECT 2 * sum(on_hand) FROM stock s WHERE s.product_id = p.product_id AND s.depot_id = p.depot_id))`,
  paid_above_manager: `SELECT outlet_name, count(*) FROM employees e JOIN employees boss ON boss.employee_id = e.manager_id
    JOIN outlets o ON o.outlet_id = e.outlet_id WHERE e.salary > boss.salary GROUP BY outlet_name`,
  session_depth: `SELECT pages, count(*) FROM (SELECT session_id, count(*) FROM visits GROUP BY session_id) s (id, pages) GROUP BY pages`,
  browsers_only: `SELECT count(DISTINCT v.customer_id) FROM visits v LEFT ANTI JOIN online_lines o ON o.customer_id = v.customer_id`,
  campaign_return: `SELECT medium, sum(earned) / sum(budget), sum(seen) FROM campaigns
    LEFT JOIN (SELECT campaign_id, sum(margin) AS earned FROM online_lines GROUP BY 1) e USING (campaign_id)
    LEFT JOIN (SELECT campaign_id, count(*) AS seen FROM visits GROUP BY 1) v USING (campaign_id) GROUP BY medium`,
  cross_border: `SELECT origin.country, goal.country AS destination, sum(freight) FROM shipments s, depots d, addresses a, regions origin, regions goal
    WHERE s.depot_id = d.depot_id AND s.address_id = a.address_id AND d.region_id = origin.region_id
    AND a.region_id = goal.region_id AND origin.country <> goal.country GROUP BY 1, 2`,
  dearer_than_trade: `SELECT title FROM products p WHERE list_price > ALL (SELECT price FROM trade_lines t WHERE t.product_id = p.product_id)`,
  last_purchases: `SELECT supplier_name, recent.cost FROM suppliers s,
    LATERAL (SELECT cost FROM purchases p WHERE p.supplier_id = s.supplier_id ORDER BY day_id DESC LIMIT 3) recent`,
  extremes: `(SELECT product_id, sum(margin) AS total FROM shop_lines GROUP BY 1 ORDER BY 2 LIMIT 10)
    UNION (SELECT product_id, sum(margin) FROM shop_lines GROUP BY 1 ORDER BY 2 DESC LIMIT 10) ORDER BY total`,
  running_stock: `SELECT product_id, day_id, sum(bought) OVER (PARTITION BY product_id ORDER BY day_id),
    rank() OVER (PARTITION BY depot_id, day_id ORDER BY cost) FROM purchases WHERE depot_id IN (1, 2, 3)`,
  same_weeks: `SELECT category_id, sum(units) FROM trade_lines JOIN products USING (product_id) WHERE day_id IN
    (SELECT day_id FROM calendar WHERE week_no = (SELECT week_no FROM calendar WHERE day_date = '2023-06-30')) GROUP BY 1`,
  target_gaps: `SELECT region, goal - sum(revenue) FROM (VALUES (1, 900000), (2, 400000)) targets (region_id, goal)
    JOIN regions USING (region_id) JOIN outlets USING (region_id) JOIN shop_lines USING (outlet_id) GROUP BY region, goal`,
  order_counts: `SELECT orders, count(*) FROM (SELECT (SELECT count(DISTINCT order_id) FROM online_lines o WHERE o.customer_id = c.customer_id) AS orders
    FROM customers c WHERE joined >= '2022-01-01') counted GROUP BY orders ORDER BY 2 DESC LIMIT 5, 20`,
};

export const reportingQueries: { name: string; sql: string }[] = [
  ...CHANNELS.flatMap((channel, index) =>
    Object.entries(PER_CHANNEL).map(([name, template]) => ({
      name: `${channel}_${name}`,
      sql: template
        .replaceAll("$L", `${channel}_lines`)
        .replaceAll("$R", `${channel}_refunds`)
        .replaceAll("$O", `${CHANNELS[(index + 1) % CHANNELS.length]}_lines`),
    })),
  ),
  ...Object.entries(ACROSS_CHANNELS).map(([name, sql]) => ({ name, sql })),
];
