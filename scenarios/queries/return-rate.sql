-- The ten items that come back most often. The item key breaks ties, so the answer is unique.
WITH sold AS (
  SELECT ss_item_sk AS item_sk, count(*) AS sales_count
  FROM store_sales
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
