-- name: daily-takings
-- weight: 24
SELECT ss_store_sk, d_date, sum(ss_net_paid_inc_tax) AS takings
FROM store_sales
JOIN date_dim ON d_date_sk = ss_sold_date_sk
WHERE d_year = 2002 AND d_moy = 12
GROUP BY ss_store_sk, d_date;

-- name: basket-sizes
-- weight: 4
SELECT basket_lines, count(*) AS baskets, avg(paid) AS mean_paid
FROM (
  SELECT ss_ticket_number, count(*) AS basket_lines, sum(ss_net_paid) AS paid
  FROM store_sales
  WHERE ss_sold_date_sk BETWEEN 2452276 AND 2452640
  GROUP BY ss_ticket_number
) basket
GROUP BY basket_lines;

-- name: bought-with-music
-- weight: 1
SELECT i_category, count(*) AS sale_lines
FROM store_sales s
JOIN item ON i_item_sk = s.ss_item_sk
WHERE s.ss_sold_date_sk BETWEEN 2452549 AND 2452640
  AND EXISTS (
    SELECT 1
    FROM store_sales other, item music
    WHERE other.ss_ticket_number = s.ss_ticket_number AND other.ss_item_sk = music.i_item_sk AND music.i_category = 'Music'
  )
GROUP BY i_category;

-- name: store-best-sellers
-- weight: 2
SELECT ss_store_sk, ss_item_sk, units
FROM (
  SELECT ss_store_sk, ss_item_sk, sum(ss_quantity) AS units,
         row_number() OVER (PARTITION BY ss_store_sk ORDER BY sum(ss_quantity) DESC, ss_item_sk) AS place
  FROM store_sales
  WHERE ss_sold_date_sk BETWEEN 2452549 AND 2452640 AND ss_store_sk IS NOT NULL
  GROUP BY ss_store_sk, ss_item_sk
) ranked
WHERE place <= 3;
