-- name: net-revenue-by-store
-- weight: 8
SELECT s_store_id, sum(ss_net_paid) - sum(coalesce(sr_return_amt, 0)) AS net_revenue
FROM store_sales
LEFT JOIN store_returns ON sr_item_sk = ss_item_sk AND sr_ticket_number = ss_ticket_number
JOIN store ON s_store_sk = ss_store_sk
WHERE ss_sold_date_sk BETWEEN 2452276 AND 2452640
GROUP BY s_store_id;

-- name: return-delay
-- weight: 2
SELECT r_reason_desc, count(*) AS returned_lines, avg(sr_returned_date_sk - ss_sold_date_sk) AS mean_days
FROM store_sales, store_returns, reason
WHERE ss_item_sk = sr_item_sk AND ss_ticket_number = sr_ticket_number AND sr_reason_sk = r_reason_sk
GROUP BY r_reason_desc;

-- name: margin-after-returns
-- weight: 4
SELECT i_brand, sum(ss_net_profit) - sum(coalesce(sr_net_loss, 0)) AS margin
FROM store_sales
LEFT JOIN store_returns ON sr_item_sk = ss_item_sk AND sr_ticket_number = ss_ticket_number
JOIN item ON i_item_sk = ss_item_sk
JOIN date_dim ON d_date_sk = ss_sold_date_sk
WHERE d_year = 2002 AND d_qoy = 4
GROUP BY i_brand
ORDER BY margin, i_brand
LIMIT 50;

-- name: over-refunds
-- weight: 1
SELECT sr_store_sk, count(*) AS refunds, sum(sr_refunded_cash - ss_net_paid_inc_tax) AS excess
FROM store_returns
JOIN store_sales ON ss_ticket_number = sr_ticket_number AND ss_item_sk = sr_item_sk
WHERE sr_refunded_cash > ss_net_paid_inc_tax
GROUP BY sr_store_sk;
