SELECT c_birth_country, count(*) AS sale_lines, sum(ss_net_paid) AS paid
FROM store_sales
JOIN customer ON c_customer_sk = ss_customer_sk
JOIN date_dim ON d_date_sk = ss_sold_date_sk
WHERE d_year = 2002
GROUP BY c_birth_country
