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
LIMIT 50
