WITH visits AS (
  SELECT DISTINCT ss_customer_sk, ss_sold_date_sk
  FROM store_sales
  WHERE ss_customer_sk IS NOT NULL AND ss_sold_date_sk IS NOT NULL
), gaps AS (
  SELECT ss_sold_date_sk - lag(ss_sold_date_sk) OVER (PARTITION BY ss_customer_sk ORDER BY ss_sold_date_sk) AS gap
  FROM visits
)
SELECT count(gap) AS repeat_visits, avg(gap) AS mean_days FROM gaps
