-- Layout: partitioned
-- Spark has no range partitions. Each range is a folder, by a derived column that a view hides, and queries skip its files by their Parquet statistics.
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
  `ss_net_profit` DECIMAL(7,2),
  layoutbench_range INTEGER
) USING parquet
PARTITIONED BY (layoutbench_range);
CREATE OR REPLACE TEMPORARY VIEW layoutbench_source (`ss_sold_date_sk` INTEGER, `ss_sold_time_sk` INTEGER, `ss_item_sk` INTEGER, `ss_customer_sk` INTEGER, `ss_cdemo_sk` INTEGER, `ss_hdemo_sk` INTEGER, `ss_addr_sk` INTEGER, `ss_store_sk` INTEGER, `ss_promo_sk` INTEGER, `ss_ticket_number` BIGINT, `ss_quantity` INTEGER, `ss_wholesale_cost` DECIMAL(7,2), `ss_list_price` DECIMAL(7,2), `ss_sales_price` DECIMAL(7,2), `ss_ext_discount_amt` DECIMAL(7,2), `ss_ext_sales_price` DECIMAL(7,2), `ss_ext_wholesale_cost` DECIMAL(7,2), `ss_ext_list_price` DECIMAL(7,2), `ss_ext_tax` DECIMAL(7,2), `ss_coupon_amt` DECIMAL(7,2), `ss_net_paid` DECIMAL(7,2), `ss_net_paid_inc_tax` DECIMAL(7,2), `ss_net_profit` DECIMAL(7,2))
USING parquet OPTIONS (path '<source>/store_sales');
INSERT INTO `layoutbench`.`store_sales`
SELECT /*+ REPARTITION(layoutbench_range) */ *, CASE
  WHEN `ss_sold_date_sk` >= 2452641 THEN 20
  WHEN `ss_sold_date_sk` >= 2452549 THEN 19
  WHEN `ss_sold_date_sk` >= 2452457 THEN 18
  WHEN `ss_sold_date_sk` >= 2452366 THEN 17
  WHEN `ss_sold_date_sk` >= 2452276 THEN 16
  WHEN `ss_sold_date_sk` >= 2452184 THEN 15
  WHEN `ss_sold_date_sk` >= 2452092 THEN 14
  WHEN `ss_sold_date_sk` >= 2452001 THEN 13
  WHEN `ss_sold_date_sk` >= 2451911 THEN 12
  WHEN `ss_sold_date_sk` >= 2451819 THEN 11
  WHEN `ss_sold_date_sk` >= 2451727 THEN 10
  WHEN `ss_sold_date_sk` >= 2451636 THEN 9
  WHEN `ss_sold_date_sk` >= 2451545 THEN 8
  WHEN `ss_sold_date_sk` >= 2451453 THEN 7
  WHEN `ss_sold_date_sk` >= 2451361 THEN 6
  WHEN `ss_sold_date_sk` >= 2451270 THEN 5
  WHEN `ss_sold_date_sk` >= 2451180 THEN 4
  WHEN `ss_sold_date_sk` >= 2451088 THEN 3
  WHEN `ss_sold_date_sk` >= 2450996 THEN 2
  WHEN `ss_sold_date_sk` >= 2450905 THEN 1
  ELSE 0 END AS layoutbench_range
FROM layoutbench_source;
CREATE TEMPORARY VIEW `store_sales` AS
SELECT `ss_sold_date_sk`, `ss_sold_time_sk`, `ss_item_sk`, `ss_customer_sk`, `ss_cdemo_sk`, `ss_hdemo_sk`, `ss_addr_sk`, `ss_store_sk`, `ss_promo_sk`, `ss_ticket_number`, `ss_quantity`, `ss_wholesale_cost`, `ss_list_price`, `ss_sales_price`, `ss_ext_discount_amt`, `ss_ext_sales_price`, `ss_ext_wholesale_cost`, `ss_ext_list_price`, `ss_ext_tax`, `ss_coupon_amt`, `ss_net_paid`, `ss_net_paid_inc_tax`, `ss_net_profit` FROM `layoutbench`.`store_sales`;
CREATE TABLE `layoutbench`.`store_returns` (
  `sr_returned_date_sk` INTEGER,
  `sr_return_time_sk` INTEGER,
  `sr_item_sk` INTEGER,
  `sr_customer_sk` INTEGER,
  `sr_cdemo_sk` INTEGER,
  `sr_hdemo_sk` INTEGER,
  `sr_addr_sk` INTEGER,
  `sr_store_sk` INTEGER,
  `sr_reason_sk` INTEGER,
  `sr_ticket_number` BIGINT,
  `sr_return_quantity` INTEGER,
  `sr_return_amt` DECIMAL(7,2),
  `sr_return_tax` DECIMAL(7,2),
  `sr_return_amt_inc_tax` DECIMAL(7,2),
  `sr_fee` DECIMAL(7,2),
  `sr_return_ship_cost` DECIMAL(7,2),
  `sr_refunded_cash` DECIMAL(7,2),
  `sr_reversed_charge` DECIMAL(7,2),
  `sr_store_credit` DECIMAL(7,2),
  `sr_net_loss` DECIMAL(7,2)
) USING parquet;
CREATE OR REPLACE TEMPORARY VIEW layoutbench_source (`sr_returned_date_sk` INTEGER, `sr_return_time_sk` INTEGER, `sr_item_sk` INTEGER, `sr_customer_sk` INTEGER, `sr_cdemo_sk` INTEGER, `sr_hdemo_sk` INTEGER, `sr_addr_sk` INTEGER, `sr_store_sk` INTEGER, `sr_reason_sk` INTEGER, `sr_ticket_number` BIGINT, `sr_return_quantity` INTEGER, `sr_return_amt` DECIMAL(7,2), `sr_return_tax` DECIMAL(7,2), `sr_return_amt_inc_tax` DECIMAL(7,2), `sr_fee` DECIMAL(7,2), `sr_return_ship_cost` DECIMAL(7,2), `sr_refunded_cash` DECIMAL(7,2), `sr_reversed_charge` DECIMAL(7,2), `sr_store_credit` DECIMAL(7,2), `sr_net_loss` DECIMAL(7,2))
USING parquet OPTIONS (path '<source>/store_returns');
INSERT INTO `layoutbench`.`store_returns`
SELECT *
FROM layoutbench_source;
CREATE TABLE `layoutbench`.`item` (
  `i_item_sk` INTEGER,
  `i_item_id` STRING,
  `i_rec_start_date` DATE,
  `i_rec_end_date` DATE,
  `i_item_desc` STRING,
  `i_current_price` DECIMAL(7,2),
  `i_wholesale_cost` DECIMAL(7,2),
  `i_brand_id` INTEGER,
  `i_brand` STRING,
  `i_class_id` INTEGER,
  `i_class` STRING,
  `i_category_id` INTEGER,
  `i_category` STRING,
  `i_manufact_id` INTEGER,
  `i_manufact` STRING,
  `i_size` STRING,
  `i_formulation` STRING,
  `i_color` STRING,
  `i_units` STRING,
  `i_container` STRING,
  `i_manager_id` INTEGER,
  `i_product_name` STRING
) USING parquet;
CREATE OR REPLACE TEMPORARY VIEW layoutbench_source (`i_item_sk` INTEGER, `i_item_id` STRING, `i_rec_start_date` DATE, `i_rec_end_date` DATE, `i_item_desc` STRING, `i_current_price` DECIMAL(7,2), `i_wholesale_cost` DECIMAL(7,2), `i_brand_id` INTEGER, `i_brand` STRING, `i_class_id` INTEGER, `i_class` STRING, `i_category_id` INTEGER, `i_category` STRING, `i_manufact_id` INTEGER, `i_manufact` STRING, `i_size` STRING, `i_formulation` STRING, `i_color` STRING, `i_units` STRING, `i_container` STRING, `i_manager_id` INTEGER, `i_product_name` STRING)
USING parquet OPTIONS (path '<source>/item');
INSERT INTO `layoutbench`.`item`
SELECT *
FROM layoutbench_source;
ANALYZE TABLE `layoutbench`.`store_sales` COMPUTE STATISTICS;
ANALYZE TABLE `layoutbench`.`store_returns` COMPUTE STATISTICS;
ANALYZE TABLE `layoutbench`.`item` COMPUTE STATISTICS;
