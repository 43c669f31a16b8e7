SELECT r_reason_desc, count(*) AS returned_lines, avg(sr_returned_date_sk - ss_sold_date_sk) AS mean_days
FROM store_sales, store_returns, reason
WHERE ss_item_sk = sr_item_sk AND ss_ticket_number = sr_ticket_number AND sr_reason_sk = r_reason_sk
GROUP BY r_reason_desc
