/* layoutbench */
-- Layout: partitioned
-- A table with no bucket count gets Doris' default of 10. BUCKETS AUTO is not used: it guesses a size, and can leave BEs empty.
-- A table with no sort key is created without one, and keeps the source order. By default Doris would sort it by its first columns.
CREATE DATABASE `layoutbench`;
USE `layoutbench`;
SET enable_sql_cache = false;
SET enable_query_cache = false;
SET enable_condition_cache = false;
SET enable_profile = false;
SET time_zone = '+00:00';
SET query_timeout = 86400;
SET topn_lazy_materialization_threshold = -1;
CREATE TABLE `store_sales__stored` (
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
PARTITION BY RANGE (`ss_sold_date_sk`) (
  PARTITION p0 VALUES LESS THAN ("2450905"),
  PARTITION p1 VALUES LESS THAN ("2450996"),
  PARTITION p2 VALUES LESS THAN ("2451088"),
  PARTITION p3 VALUES LESS THAN ("2451180"),
  PARTITION p4 VALUES LESS THAN ("2451270"),
  PARTITION p5 VALUES LESS THAN ("2451361"),
  PARTITION p6 VALUES LESS THAN ("2451453"),
  PARTITION p7 VALUES LESS THAN ("2451545"),
  PARTITION p8 VALUES LESS THAN ("2451636"),
  PARTITION p9 VALUES LESS THAN ("2451727"),
  PARTITION p10 VALUES LESS THAN ("2451819"),
  PARTITION p11 VALUES LESS THAN ("2451911"),
  PARTITION p12 VALUES LESS THAN ("2452001"),
  PARTITION p13 VALUES LESS THAN ("2452092"),
  PARTITION p14 VALUES LESS THAN ("2452184"),
  PARTITION p15 VALUES LESS THAN ("2452276"),
  PARTITION p16 VALUES LESS THAN ("2452366"),
  PARTITION p17 VALUES LESS THAN ("2452457"),
  PARTITION p18 VALUES LESS THAN ("2452549"),
  PARTITION p19 VALUES LESS THAN ("2452641"),
  PARTITION p20 VALUES LESS THAN (MAXVALUE)
)
DISTRIBUTED BY RANDOM
PROPERTIES ("replication_num" = "1", "enable_duplicate_without_keys_by_default" = "true");
CREATE VIEW `store_sales` AS SELECT `ss_sold_date_sk`, `ss_sold_time_sk`, `ss_item_sk`, `ss_customer_sk`, `ss_cdemo_sk`, `ss_hdemo_sk`, `ss_addr_sk`, `ss_store_sk`, `ss_promo_sk`, `ss_ticket_number`, `ss_quantity`, `ss_wholesale_cost`, `ss_list_price`, `ss_sales_price`, `ss_ext_discount_amt`, `ss_ext_sales_price`, `ss_ext_wholesale_cost`, `ss_ext_list_price`, `ss_ext_tax`, `ss_coupon_amt`, `ss_net_paid`, `ss_net_paid_inc_tax`, `ss_net_profit` FROM `store_sales__stored`;
CREATE TABLE `store_returns__stored` (
  `sr_returned_date_sk` INT NULL,
  `sr_return_time_sk` INT NULL,
  `sr_item_sk` INT NULL,
  `sr_customer_sk` INT NULL,
  `sr_cdemo_sk` INT NULL,
  `sr_hdemo_sk` INT NULL,
  `sr_addr_sk` INT NULL,
  `sr_store_sk` INT NULL,
  `sr_reason_sk` INT NULL,
  `sr_ticket_number` BIGINT NULL,
  `sr_return_quantity` INT NULL,
  `sr_return_amt` DECIMAL(7,2) NULL,
  `sr_return_tax` DECIMAL(7,2) NULL,
  `sr_return_amt_inc_tax` DECIMAL(7,2) NULL,
  `sr_fee` DECIMAL(7,2) NULL,
  `sr_return_ship_cost` DECIMAL(7,2) NULL,
  `sr_refunded_cash` DECIMAL(7,2) NULL,
  `sr_reversed_charge` DECIMAL(7,2) NULL,
  `sr_store_credit` DECIMAL(7,2) NULL,
  `sr_net_loss` DECIMAL(7,2) NULL
)
DISTRIBUTED BY RANDOM
PROPERTIES ("replication_num" = "1", "enable_duplicate_without_keys_by_default" = "true");
CREATE VIEW `store_returns` AS SELECT `sr_returned_date_sk`, `sr_return_time_sk`, `sr_item_sk`, `sr_customer_sk`, `sr_cdemo_sk`, `sr_hdemo_sk`, `sr_addr_sk`, `sr_store_sk`, `sr_reason_sk`, `sr_ticket_number`, `sr_return_quantity`, `sr_return_amt`, `sr_return_tax`, `sr_return_amt_inc_tax`, `sr_fee`, `sr_return_ship_cost`, `sr_refunded_cash`, `sr_reversed_charge`, `sr_store_credit`, `sr_net_loss` FROM `store_returns__stored`;
CREATE TABLE `item__stored` (
  `i_item_sk` INT NULL,
  `i_item_id` STRING NULL,
  `i_rec_start_date` DATE NULL,
  `i_rec_end_date` DATE NULL,
  `i_item_desc` STRING NULL,
  `i_current_price` DECIMAL(7,2) NULL,
  `i_wholesale_cost` DECIMAL(7,2) NULL,
  `i_brand_id` INT NULL,
  `i_brand` STRING NULL,
  `i_class_id` INT NULL,
  `i_class` STRING NULL,
  `i_category_id` INT NULL,
  `i_category` STRING NULL,
  `i_manufact_id` INT NULL,
  `i_manufact` STRING NULL,
  `i_size` STRING NULL,
  `i_formulation` STRING NULL,
  `i_color` STRING NULL,
  `i_units` STRING NULL,
  `i_container` STRING NULL,
  `i_manager_id` INT NULL,
  `i_product_name` STRING NULL
)
DISTRIBUTED BY RANDOM
PROPERTIES ("replication_num" = "1", "enable_duplicate_without_keys_by_default" = "true");
CREATE VIEW `item` AS SELECT `i_item_sk`, `i_item_id`, `i_rec_start_date`, `i_rec_end_date`, `i_item_desc`, `i_current_price`, `i_wholesale_cost`, `i_brand_id`, `i_brand`, `i_class_id`, `i_class`, `i_category_id`, `i_category`, `i_manufact_id`, `i_manufact`, `i_size`, `i_formulation`, `i_color`, `i_units`, `i_container`, `i_manager_id`, `i_product_name` FROM `item__stored`;
ANALYZE TABLE `store_sales__stored` (`ss_sold_date_sk`, `ss_item_sk`) WITH SYNC;
ANALYZE TABLE `store_returns__stored` (`sr_item_sk`) WITH SYNC;
ANALYZE TABLE `item__stored` (`i_item_sk`, `i_product_name`) WITH SYNC;
