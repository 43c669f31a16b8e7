-- The sales of the year 2000 against the returns of all five years: a test of date pruning, not a true rate.
WITH sold AS (
  SELECT ss_item_sk AS item_sk, count(*) AS sales_count
  FROM store_sales
  WHERE ss_sold_date_sk BETWEEN 2451545 AND 2451910
  GROUP BY ss_item_sk
),
returned AS (
  SELECT sr_item_sk AS item_sk, count(*) AS return_count
  FROM store_returns
  GROUP BY sr_item_sk
)
SELECT
  sold.item_sk,
  i_product_name,
  sales_count,
  return_count,
  CAST(return_count AS DOUBLE) * 100 / sales_count AS return_rate
FROM sold
JOIN returned ON returned.item_sk = sold.item_sk
JOIN item ON i_item_sk = sold.item_sk
WHERE sales_count > {{min_sales}}
ORDER BY return_rate DESC, sold.item_sk
LIMIT 10
