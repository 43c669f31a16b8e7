SELECT s_store_id, sum(ss_net_paid) - sum(coalesce(sr_return_amt, 0)) AS net_revenue
FROM store_sales
LEFT JOIN store_returns ON sr_item_sk = ss_item_sk AND sr_ticket_number = ss_ticket_number
JOIN store ON s_store_sk = ss_store_sk
WHERE ss_sold_date_sk BETWEEN 2452276 AND 2452640
GROUP BY s_store_id
