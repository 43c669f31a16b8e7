-- A retailer's reporting day, in four teams' files. A weight is the number of runs a day.

-- name: item-return-rate
-- weight: 4
WITH sold AS (
  SELECT ss_item_sk AS item_sk, count(*) AS lines_sold FROM store_sales GROUP BY ss_item_sk
), returned AS (
  SELECT sr_item_sk AS item_sk, count(*) AS lines_returned FROM store_returns GROUP BY sr_item_sk
)
SELECT i_item_sk, i_product_name, lines_sold, lines_returned
FROM sold
JOIN returned USING (item_sk)
JOIN item ON i_item_sk = sold.item_sk
ORDER BY CAST(lines_returned AS DOUBLE) / lines_sold DESC, i_item_sk
LIMIT 50;

-- name: category-by-quarter
-- weight: 12
SELECT i_category, d_qoy, sum(ss_ext_sales_price) AS revenue, sum(ss_net_profit) AS profit
FROM store_sales, item, date_dim
WHERE ss_item_sk = i_item_sk AND ss_sold_date_sk = d_date_sk AND d_year = 2002
GROUP BY ROLLUP (i_category, d_qoy);

-- name: deep-discounts
-- weight: 2
SELECT s.ss_store_sk, count(*) AS sale_lines, sum(s.ss_net_profit) AS profit
FROM store_sales s
WHERE s.ss_sold_date_sk BETWEEN 2452276 AND 2452640
  AND s.ss_sales_price < (SELECT 0.25 * avg(usual.ss_sales_price) FROM store_sales usual WHERE usual.ss_item_sk = s.ss_item_sk)
GROUP BY s.ss_store_sk;

-- name: price-jumps
-- weight: 1
WITH priced AS (
  SELECT ss_item_sk, ss_list_price,
         lag(ss_list_price) OVER (PARTITION BY ss_item_sk ORDER BY ss_sold_date_sk, ss_ticket_number) AS price_before
  FROM store_sales
  WHERE ss_sold_date_sk BETWEEN 2452276 AND 2452640
)
SELECT ss_item_sk, count(*) AS jumps
FROM priced
WHERE ss_list_price > 2 * price_before
GROUP BY ss_item_sk
ORDER BY jumps DESC, ss_item_sk
LIMIT 50;

-- name: item-reach
-- weight: 2
SELECT ss_item_sk, count(DISTINCT ss_customer_sk) AS buyers
FROM store_sales
JOIN date_dim ON ss_sold_date_sk = d_date_sk
WHERE d_year = 2002
GROUP BY ss_item_sk
ORDER BY buyers DESC, ss_item_sk
LIMIT 50;
