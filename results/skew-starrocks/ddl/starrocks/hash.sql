/* layoutbench */
-- Layout: hash
-- StarRocks sorts every table, by its first columns unless told otherwise. A table with no sort key is sorted by an added row number, layoutbench_row, which keeps the source order and counts in the stored bytes.
CREATE DATABASE `layoutbench`;
USE `layoutbench`;
SET enable_query_cache = false;
SET enable_plan_advisor = false;
SET enable_profile = false;
SET time_zone = '+00:00';
SET query_timeout = 86400;
SET new_planner_optimize_timeout = 60000;
CREATE TABLE `store_sales__stored` (
  `layoutbench_row` BIGINT NOT NULL,
  `ss_sold_date_sk` INT NULL,
  `ss_sold_time_sk` INT NULL,
  `ss_item_sk` INT NULL,
  `ss_customer_sk` INT NULL,
  `ss_cdemo_sk` INT NULL,
  `ss_hdemo_sk` INT NULL,
  `ss_addr_sk` INT NULL,
  `ss_store_sk` INT NULL,
  `ss_promo_sk` INT NULL,
  `ss_ticket_number` BIGINT NULL,
  `ss_quantity` INT NULL,
  `ss_wholesale_cost` DECIMAL(7,2) NULL,
  `ss_list_price` DECIMAL(7,2) NULL,
  `ss_sales_price` DECIMAL(7,2) NULL,
  `ss_ext_discount_amt` DECIMAL(7,2) NULL,
  `ss_ext_sales_price` DECIMAL(7,2) NULL,
  `ss_ext_wholesale_cost` DECIMAL(7,2) NULL,
  `ss_ext_list_price` DECIMAL(7,2) NULL,
  `ss_ext_tax` DECIMAL(7,2) NULL,
  `ss_coupon_amt` DECIMAL(7,2) NULL,
  `ss_net_paid` DECIMAL(7,2) NULL,
  `ss_net_paid_inc_tax` DECIMAL(7,2) NULL,
  `ss_net_profit` DECIMAL(7,2) NULL
)
DUPLICATE KEY (`layoutbench_row`)
DISTRIBUTED BY HASH (`ss_customer_sk`) BUCKETS 12
PROPERTIES ("replication_num" = "1");
CREATE VIEW `store_sales` AS SELECT `ss_sold_date_sk`, `ss_sold_time_sk`, `ss_item_sk`, `ss_customer_sk`, `ss_cdemo_sk`, `ss_hdemo_sk`, `ss_addr_sk`, `ss_store_sk`, `ss_promo_sk`, `ss_ticket_number`, `ss_quantity`, `ss_wholesale_cost`, `ss_list_price`, `ss_sales_price`, `ss_ext_discount_amt`, `ss_ext_sales_price`, `ss_ext_wholesale_cost`, `ss_ext_list_price`, `ss_ext_tax`, `ss_coupon_amt`, `ss_net_paid`, `ss_net_paid_inc_tax`, `ss_net_profit` FROM `store_sales__stored`;
ANALYZE FULL TABLE `store_sales__stored` (`ss_customer_sk`, `ss_ticket_number`, `ss_net_paid`) WITH SYNC MODE;
