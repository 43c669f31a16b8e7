SELECT ss_store_sk, d_date, sum(ss_net_paid_inc_tax) AS takings
FROM store_sales
JOIN date_dim ON d_date_sk = ss_sold_date_sk
WHERE d_year = 2002 AND d_moy = 12
GROUP BY ss_store_sk, d_date
