SELECT count(*) AS lapsed
FROM (
  SELECT ss_customer_sk FROM store_sales WHERE ss_sold_date_sk BETWEEN 2451911 AND 2452275
  EXCEPT
  SELECT ss_customer_sk FROM store_sales WHERE ss_sold_date_sk BETWEEN 2452276 AND 2452640
) gone
