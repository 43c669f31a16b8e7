SELECT ss_item_sk, count(DISTINCT ss_customer_sk) AS buyers
FROM store_sales
JOIN date_dim ON ss_sold_date_sk = d_date_sk
WHERE d_year = 2002
GROUP BY ss_item_sk
ORDER BY buyers DESC, ss_item_sk
LIMIT 50
