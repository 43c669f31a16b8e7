SELECT s.ss_store_sk, count(*) AS sale_lines, sum(s.ss_net_profit) AS profit
FROM store_sales s
WHERE s.ss_sold_date_sk BETWEEN 2452276 AND 2452640
  AND s.ss_sales_price < (SELECT 0.25 * avg(usual.ss_sales_price) FROM store_sales usual WHERE usual.ss_item_sk = s.ss_item_sk)
GROUP BY s.ss_store_sk
