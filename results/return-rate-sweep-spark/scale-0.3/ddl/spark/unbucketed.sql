/* layoutbench */
-- Layout: unbucketed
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
) USING parquet;
CREATE OR REPLACE TEMPORARY VIEW layoutbench_source (`ss_sold_date_sk` INTEGER, `ss_sold_time_sk` INTEGER, `ss_item_sk` INTEGER, `ss_customer_sk` INTEGER, `ss_cdemo_sk` INTEGER, `ss_hdemo_sk` INTEGER, `ss_addr_sk` INTEGER, `ss_store_sk` INTEGER, `ss_promo_sk` INTEGER, `ss_ticket_number` BIGINT, `ss_quantity` INTEGER, `ss_wholesale_cost` DECIMAL(7,2), `ss_list_price` DECIMAL(7,2), `ss_sales_price` DECIMAL(7,2), `ss_ext_discount_amt` DECIMAL(7,2), `ss_ext_sales_price` DECIMAL(7,2), `ss_ext_wholesale_cost` DECIMAL(7,2), `ss_ext_list_price` DECIMAL(7,2), `ss_ext_tax` DECIMAL(7,2), `ss_coupon_amt` DECIMAL(7,2), `ss_net_paid` DECIMAL(7,2), `ss_net_paid_inc_tax` DECIMAL(7,2), `ss_net_profit` DECIMAL(7,2))
USING parquet OPTIONS (path '<source>/store_sales');
INSERT INTO `layoutbench`.`store_sales`
SELECT *
FROM layoutbench_source;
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
