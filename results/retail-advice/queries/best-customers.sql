WITH spend AS (
  SELECT ss_customer_sk, sum(ss_net_paid) AS paid, max(ss_sold_date_sk) AS last_day
  FROM store_sales
  GROUP BY ss_customer_sk
)
SELECT c_customer_id, c_last_name, paid, last_day
FROM spend
JOIN customer ON c_customer_sk = ss_customer_sk
ORDER BY paid DESC, c_customer_id
LIMIT 100
