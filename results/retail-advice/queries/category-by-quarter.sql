SELECT i_category, d_qoy, sum(ss_ext_sales_price) AS revenue, sum(ss_net_profit) AS profit
FROM store_sales, item, date_dim
WHERE ss_item_sk = i_item_sk AND ss_sold_date_sk = d_date_sk AND d_year = 2002
GROUP BY ROLLUP (i_category, d_qoy)
