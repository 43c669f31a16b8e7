SELECT i_brand, sum(ss_net_profit) - sum(coalesce(sr_net_loss, 0)) AS margin
FROM store_sales
LEFT JOIN store_returns ON sr_item_sk = ss_item_sk AND sr_ticket_number = ss_ticket_number
JOIN item ON i_item_sk = ss_item_sk
JOIN date_dim ON d_date_sk = ss_sold_date_sk
WHERE d_year = 2002 AND d_qoy = 4
GROUP BY i_brand
ORDER BY margin, i_brand
LIMIT 50
