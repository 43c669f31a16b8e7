SELECT sr_store_sk, count(*) AS refunds, sum(sr_refunded_cash - ss_net_paid_inc_tax) AS excess
FROM store_returns
JOIN store_sales ON ss_ticket_number = sr_ticket_number AND ss_item_sk = sr_item_sk
WHERE sr_refunded_cash > ss_net_paid_inc_tax
GROUP BY sr_store_sk
