SELECT ss_store_sk, ss_item_sk, units
FROM (
  SELECT ss_store_sk, ss_item_sk, sum(ss_quantity) AS units,
         row_number() OVER (PARTITION BY ss_store_sk ORDER BY sum(ss_quantity) DESC, ss_item_sk) AS place
  FROM store_sales
  WHERE ss_sold_date_sk BETWEEN 2452549 AND 2452640 AND ss_store_sk IS NOT NULL
  GROUP BY ss_store_sk, ss_item_sk
) ranked
WHERE place <= 3
