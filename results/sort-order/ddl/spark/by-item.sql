-- Layout: by-item
SET `spark.sql.variable.substitute` = `false`;
SET `spark.sql.session.timeZone` = `UTC`;
CREATE DATABASE `layoutbench`;
USE `layoutbench`;
CREATE TABLE `layoutbench`.`store_sales` (
  `ss_sold_date_sk` INTEGER,
  `ss_sold_time_sk` INTEGER,
  `ss_item_sk` INTEGER,
  `ss_customer_sk` INTEGER,
  `ss_cdemo_sk` INTEGER,
  `ss_hdemo_sk` INTEGER,
  `ss_addr_sk` INTEGER,
  `ss_store_sk` INTEGER,
  `ss_promo_sk` INTEGER,
  `ss_ticket_number` BIGINT,
  `ss_quantity` INTEGER,
  `ss_wholesale_cost` DECIMAL(7,2),
  `ss_list_price` DECIMAL(7,2),
  `ss_sales_price` DECIMAL(7,2),
  `ss_ext_discount_amt` DECIMAL(7,2),
  `ss_ext_sales_price` DECIMAL(7,2),
  `ss_ext_wholesale_cost` DECIMAL(7,2),
  `ss_ext_list_price` DECIMAL(7,2),
  `ss_ext_tax` DECIMAL(7,2),
  `ss_coupon_amt` DECIMAL(7,2),
  `ss_net_paid` DECIMAL(7,2),
  `ss_net_paid_inc_tax` DECIMAL(7,2),
  `ss_net_profit` DECIMAL(7,2)
) USING parquet
CLUSTERED BY (`ss_item_sk`) SORTED BY (`ss_item_sk`) INTO 13 BUCKETS;
CREATE OR REPLACE TEMPORARY VIEW layoutbench_source (`ss_sold_date_sk` INTEGER, `ss_sold_time_sk` INTEGER, `ss_item_sk` INTEGER, `ss_customer_sk` INTEGER, `ss_cdemo_sk` INTEGER, `ss_hdemo_sk` INTEGER, `ss_addr_sk` INTEGER, `ss_store_sk` INTEGER, `ss_promo_sk` INTEGER, `ss_ticket_number` BIGINT, `ss_quantity` INTEGER, `ss_wholesale_cost` DECIMAL(7,2), `ss_list_price` DECIMAL(7,2), `ss_sales_price` DECIMAL(7,2), `ss_ext_discount_amt` DECIMAL(7,2), `ss_ext_sales_price` DECIMAL(7,2), `ss_ext_wholesale_cost` DECIMAL(7,2), `ss_ext_list_price` DECIMAL(7,2), `ss_ext_tax` DECIMAL(7,2), `ss_coupon_amt` DECIMAL(7,2), `ss_net_paid` DECIMAL(7,2), `ss_net_paid_inc_tax` DECIMAL(7,2), `ss_net_profit` DECIMAL(7,2))
USING parquet OPTIONS (path '<source>/store_sales');
INSERT INTO `layoutbench`.`store_sales`
SELECT /*+ REPARTITION(13, `ss_item_sk`) */ *
FROM layoutbench_source;
ANALYZE TABLE `layoutbench`.`store_sales` COMPUTE STATISTICS;
