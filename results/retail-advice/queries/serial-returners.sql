SELECT bought.customer_sk, lines_bought, lines_returned
FROM (SELECT ss_customer_sk AS customer_sk, count(*) AS lines_bought FROM store_sales GROUP BY ss_customer_sk) bought
JOIN (SELECT sr_customer_sk AS customer_sk, count(*) AS lines_returned FROM store_returns GROUP BY sr_customer_sk) back
  ON back.customer_sk = bought.customer_sk
WHERE lines_returned * 4 > lines_bought
ORDER BY lines_returned DESC, bought.customer_sk
LIMIT 100
