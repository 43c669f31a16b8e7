-- Creates the advised tables in a new database, advised, and copies your rows. It alters and drops none of your tables.
-- Adapt it first: column types are the nearest that all engines share, and grants are not carried over.
-- Replace YOUR_DATABASE with the database that holds them.
-- Sessions that query them need spark.sql.requireAllClusterKeysForCoPartition = false.
CREATE DATABASE `advised`;
CREATE TABLE `advised`.`store_sales` (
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
CLUSTERED BY (`ss_item_sk`) SORTED BY (`ss_sold_date_sk`) INTO 2 BUCKETS;
INSERT INTO `advised`.`store_sales`
SELECT /*+ REPARTITION(2, `ss_item_sk`) */ *
FROM (SELECT `ss_sold_date_sk`, `ss_sold_time_sk`, `ss_item_sk`, `ss_customer_sk`, `ss_cdemo_sk`, `ss_hdemo_sk`, `ss_addr_sk`, `ss_store_sk`, `ss_promo_sk`, `ss_ticket_number`, `ss_quantity`, `ss_wholesale_cost`, `ss_list_price`, `ss_sales_price`, `ss_ext_discount_amt`, `ss_ext_sales_price`, `ss_ext_wholesale_cost`, `ss_ext_list_price`, `ss_ext_tax`, `ss_coupon_amt`, `ss_net_paid`, `ss_net_paid_inc_tax`, `ss_net_profit`
FROM `YOUR_DATABASE`.`store_sales`);
CREATE TABLE `advised`.`store_returns` (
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
) USING parquet
CLUSTERED BY (`sr_item_sk`) SORTED BY (`sr_item_sk`) INTO 2 BUCKETS;
INSERT INTO `advised`.`store_returns`
SELECT /*+ REPARTITION(2, `sr_item_sk`) */ *
FROM (SELECT `sr_returned_date_sk`, `sr_return_time_sk`, `sr_item_sk`, `sr_customer_sk`, `sr_cdemo_sk`, `sr_hdemo_sk`, `sr_addr_sk`, `sr_store_sk`, `sr_reason_sk`, `sr_ticket_number`, `sr_return_quantity`, `sr_return_amt`, `sr_return_tax`, `sr_return_amt_inc_tax`, `sr_fee`, `sr_return_ship_cost`, `sr_refunded_cash`, `sr_reversed_charge`, `sr_store_credit`, `sr_net_loss`
FROM `YOUR_DATABASE`.`store_returns`);
