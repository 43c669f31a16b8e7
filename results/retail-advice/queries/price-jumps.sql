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
LIMIT 50
