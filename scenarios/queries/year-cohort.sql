-- The true return rate of the year 2000: that year's sales, each matched to its own return, whenever that came.
SELECT
  ss_item_sk,
  count(*) AS sales_count,
  count(sr_item_sk) AS return_count,
  CAST(count(sr_item_sk) AS DOUBLE) * 100 / count(*) AS return_rate
FROM store_sales
LEFT JOIN store_returns ON sr_item_sk = ss_item_sk AND sr_ticket_number = ss_ticket_number
WHERE ss_sold_date_sk BETWEEN 2451545 AND 2451910
GROUP BY ss_item_sk
HAVING count(*) > {{min_sales}}
ORDER BY return_rate DESC, ss_item_sk
LIMIT 10
