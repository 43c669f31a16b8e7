-- name: best-customers
-- weight: 6
WITH spend AS (
  SELECT ss_customer_sk, sum(ss_net_paid) AS paid, max(ss_sold_date_sk) AS last_day
  FROM store_sales
  GROUP BY ss_customer_sk
)
SELECT c_customer_id, c_last_name, paid, last_day
FROM spend
JOIN customer ON c_customer_sk = ss_customer_sk
ORDER BY paid DESC, c_customer_id
LIMIT 100;

-- name: spend-by-country
-- weight: 4
SELECT c_birth_country, count(*) AS sale_lines, sum(ss_net_paid) AS paid
FROM store_sales
JOIN customer ON c_customer_sk = ss_customer_sk
JOIN date_dim ON d_date_sk = ss_sold_date_sk
WHERE d_year = 2002
GROUP BY c_birth_country;

-- name: lapsed-customers
-- weight: 1
SELECT count(*) AS lapsed
FROM (
  SELECT ss_customer_sk FROM store_sales WHERE ss_sold_date_sk BETWEEN 2451911 AND 2452275
  EXCEPT
  SELECT ss_customer_sk FROM store_sales WHERE ss_sold_date_sk BETWEEN 2452276 AND 2452640
) gone;

-- name: days-between-visits
-- weight: 2
WITH visits AS (
  SELECT DISTINCT ss_customer_sk, ss_sold_date_sk
  FROM store_sales
  WHERE ss_customer_sk IS NOT NULL AND ss_sold_date_sk IS NOT NULL
), gaps AS (
  SELECT ss_sold_date_sk - lag(ss_sold_date_sk) OVER (PARTITION BY ss_customer_sk ORDER BY ss_sold_date_sk) AS gap
  FROM visits
)
SELECT count(gap) AS repeat_visits, avg(gap) AS mean_days FROM gaps;

-- name: serial-returners
-- weight: 2
SELECT bought.customer_sk, lines_bought, lines_returned
FROM (SELECT ss_customer_sk AS customer_sk, count(*) AS lines_bought FROM store_sales GROUP BY ss_customer_sk) bought
JOIN (SELECT sr_customer_sk AS customer_sk, count(*) AS lines_returned FROM store_returns GROUP BY sr_customer_sk) back
  ON back.customer_sk = bought.customer_sk
WHERE lines_returned * 4 > lines_bought
ORDER BY lines_returned DESC, bought.customer_sk
LIMIT 100;
