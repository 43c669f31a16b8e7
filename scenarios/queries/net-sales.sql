-- Each customer's sales less what came back, in the manner of TPC-DS query 93: every sales line meets its return.
SELECT
  ss_customer_sk,
  sum((ss_quantity - coalesce(sr_return_quantity, 0)) * ss_sales_price) AS net_sales
FROM store_sales
LEFT JOIN store_returns ON sr_item_sk = ss_item_sk AND sr_ticket_number = ss_ticket_number
WHERE ss_customer_sk IS NOT NULL
GROUP BY ss_customer_sk
ORDER BY net_sales DESC, ss_customer_sk
LIMIT 100
