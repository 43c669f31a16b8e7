SELECT basket_lines, count(*) AS baskets, avg(paid) AS mean_paid
FROM (
  SELECT ss_ticket_number, count(*) AS basket_lines, sum(ss_net_paid) AS paid
  FROM store_sales
  WHERE ss_sold_date_sk BETWEEN 2452276 AND 2452640
  GROUP BY ss_ticket_number
) basket
GROUP BY basket_lines
