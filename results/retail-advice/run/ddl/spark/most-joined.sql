-- Layout: most-joined
SET `spark.sql.variable.substitute` = `false`;
SET `spark.sql.session.timeZone` = `UTC`;
SET `spark.sql.requireAllClusterKeysForCoPartition` = `false`;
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
CLUSTERED BY (`ss_sold_date_sk`) INTO 13 BUCKETS;
CREATE OR REPLACE TEMPORARY VIEW layoutbench_source (`ss_sold_date_sk` INTEGER, `ss_sold_time_sk` INTEGER, `ss_item_sk` INTEGER, `ss_customer_sk` INTEGER, `ss_cdemo_sk` INTEGER, `ss_hdemo_sk` INTEGER, `ss_addr_sk` INTEGER, `ss_store_sk` INTEGER, `ss_promo_sk` INTEGER, `ss_ticket_number` BIGINT, `ss_quantity` INTEGER, `ss_wholesale_cost` DECIMAL(7,2), `ss_list_price` DECIMAL(7,2), `ss_sales_price` DECIMAL(7,2), `ss_ext_discount_amt` DECIMAL(7,2), `ss_ext_sales_price` DECIMAL(7,2), `ss_ext_wholesale_cost` DECIMAL(7,2), `ss_ext_list_price` DECIMAL(7,2), `ss_ext_tax` DECIMAL(7,2), `ss_coupon_amt` DECIMAL(7,2), `ss_net_paid` DECIMAL(7,2), `ss_net_paid_inc_tax` DECIMAL(7,2), `ss_net_profit` DECIMAL(7,2))
USING parquet OPTIONS (path '<source>/store_sales');
INSERT INTO `layoutbench`.`store_sales`
SELECT /*+ REPARTITION(13, `ss_sold_date_sk`) */ *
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
) USING parquet
CLUSTERED BY (`sr_item_sk`) INTO 2 BUCKETS;
CREATE OR REPLACE TEMPORARY VIEW layoutbench_source (`sr_returned_date_sk` INTEGER, `sr_return_time_sk` INTEGER, `sr_item_sk` INTEGER, `sr_customer_sk` INTEGER, `sr_cdemo_sk` INTEGER, `sr_hdemo_sk` INTEGER, `sr_addr_sk` INTEGER, `sr_store_sk` INTEGER, `sr_reason_sk` INTEGER, `sr_ticket_number` BIGINT, `sr_return_quantity` INTEGER, `sr_return_amt` DECIMAL(7,2), `sr_return_tax` DECIMAL(7,2), `sr_return_amt_inc_tax` DECIMAL(7,2), `sr_fee` DECIMAL(7,2), `sr_return_ship_cost` DECIMAL(7,2), `sr_refunded_cash` DECIMAL(7,2), `sr_reversed_charge` DECIMAL(7,2), `sr_store_credit` DECIMAL(7,2), `sr_net_loss` DECIMAL(7,2))
USING parquet OPTIONS (path '<source>/store_returns');
INSERT INTO `layoutbench`.`store_returns`
SELECT /*+ REPARTITION(2, `sr_item_sk`) */ *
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
) USING parquet
CLUSTERED BY (`i_item_sk`) INTO 2 BUCKETS;
CREATE OR REPLACE TEMPORARY VIEW layoutbench_source (`i_item_sk` INTEGER, `i_item_id` STRING, `i_rec_start_date` DATE, `i_rec_end_date` DATE, `i_item_desc` STRING, `i_current_price` DECIMAL(7,2), `i_wholesale_cost` DECIMAL(7,2), `i_brand_id` INTEGER, `i_brand` STRING, `i_class_id` INTEGER, `i_class` STRING, `i_category_id` INTEGER, `i_category` STRING, `i_manufact_id` INTEGER, `i_manufact` STRING, `i_size` STRING, `i_formulation` STRING, `i_color` STRING, `i_units` STRING, `i_container` STRING, `i_manager_id` INTEGER, `i_product_name` STRING)
USING parquet OPTIONS (path '<source>/item');
INSERT INTO `layoutbench`.`item`
SELECT /*+ REPARTITION(2, `i_item_sk`) */ *
FROM layoutbench_source;
CREATE TABLE `layoutbench`.`customer` (
  `c_customer_sk` INTEGER,
  `c_customer_id` STRING,
  `c_current_cdemo_sk` INTEGER,
  `c_current_hdemo_sk` INTEGER,
  `c_current_addr_sk` INTEGER,
  `c_first_shipto_date_sk` INTEGER,
  `c_first_sales_date_sk` INTEGER,
  `c_salutation` STRING,
  `c_first_name` STRING,
  `c_last_name` STRING,
  `c_preferred_cust_flag` STRING,
  `c_birth_day` INTEGER,
  `c_birth_month` INTEGER,
  `c_birth_year` INTEGER,
  `c_birth_country` STRING,
  `c_login` STRING,
  `c_email_address` STRING,
  `c_last_review_date_sk` INTEGER
) USING parquet
CLUSTERED BY (`c_customer_sk`) INTO 2 BUCKETS;
CREATE OR REPLACE TEMPORARY VIEW layoutbench_source (`c_customer_sk` INTEGER, `c_customer_id` STRING, `c_current_cdemo_sk` INTEGER, `c_current_hdemo_sk` INTEGER, `c_current_addr_sk` INTEGER, `c_first_shipto_date_sk` INTEGER, `c_first_sales_date_sk` INTEGER, `c_salutation` STRING, `c_first_name` STRING, `c_last_name` STRING, `c_preferred_cust_flag` STRING, `c_birth_day` INTEGER, `c_birth_month` INTEGER, `c_birth_year` INTEGER, `c_birth_country` STRING, `c_login` STRING, `c_email_address` STRING, `c_last_review_date_sk` INTEGER)
USING parquet OPTIONS (path '<source>/customer');
INSERT INTO `layoutbench`.`customer`
SELECT /*+ REPARTITION(2, `c_customer_sk`) */ *
FROM layoutbench_source;
CREATE TABLE `layoutbench`.`store` (
  `s_store_sk` INTEGER,
  `s_store_id` STRING,
  `s_rec_start_date` DATE,
  `s_rec_end_date` DATE,
  `s_closed_date_sk` INTEGER,
  `s_store_name` STRING,
  `s_number_employees` INTEGER,
  `s_floor_space` INTEGER,
  `s_hours` STRING,
  `s_manager` STRING,
  `s_market_id` INTEGER,
  `s_geography_class` STRING,
  `s_market_desc` STRING,
  `s_market_manager` STRING,
  `s_division_id` INTEGER,
  `s_division_name` STRING,
  `s_company_id` INTEGER,
  `s_company_name` STRING,
  `s_street_number` STRING,
  `s_street_name` STRING,
  `s_street_type` STRING,
  `s_suite_number` STRING,
  `s_city` STRING,
  `s_county` STRING,
  `s_state` STRING,
  `s_zip` STRING,
  `s_country` STRING,
  `s_gmt_offset` DECIMAL(5,2),
  `s_tax_precentage` DECIMAL(5,2)
) USING parquet
CLUSTERED BY (`s_store_sk`) INTO 2 BUCKETS;
CREATE OR REPLACE TEMPORARY VIEW layoutbench_source (`s_store_sk` INTEGER, `s_store_id` STRING, `s_rec_start_date` DATE, `s_rec_end_date` DATE, `s_closed_date_sk` INTEGER, `s_store_name` STRING, `s_number_employees` INTEGER, `s_floor_space` INTEGER, `s_hours` STRING, `s_manager` STRING, `s_market_id` INTEGER, `s_geography_class` STRING, `s_market_desc` STRING, `s_market_manager` STRING, `s_division_id` INTEGER, `s_division_name` STRING, `s_company_id` INTEGER, `s_company_name` STRING, `s_street_number` STRING, `s_street_name` STRING, `s_street_type` STRING, `s_suite_number` STRING, `s_city` STRING, `s_county` STRING, `s_state` STRING, `s_zip` STRING, `s_country` STRING, `s_gmt_offset` DECIMAL(5,2), `s_tax_precentage` DECIMAL(5,2))
USING parquet OPTIONS (path '<source>/store');
INSERT INTO `layoutbench`.`store`
SELECT /*+ REPARTITION(2, `s_store_sk`) */ *
FROM layoutbench_source;
CREATE TABLE `layoutbench`.`date_dim` (
  `d_date_sk` INTEGER,
  `d_date_id` STRING,
  `d_date` DATE,
  `d_month_seq` INTEGER,
  `d_week_seq` INTEGER,
  `d_quarter_seq` INTEGER,
  `d_year` INTEGER,
  `d_dow` INTEGER,
  `d_moy` INTEGER,
  `d_dom` INTEGER,
  `d_qoy` INTEGER,
  `d_fy_year` INTEGER,
  `d_fy_quarter_seq` INTEGER,
  `d_fy_week_seq` INTEGER,
  `d_day_name` STRING,
  `d_quarter_name` STRING,
  `d_holiday` STRING,
  `d_weekend` STRING,
  `d_following_holiday` STRING,
  `d_first_dom` INTEGER,
  `d_last_dom` INTEGER,
  `d_same_day_ly` INTEGER,
  `d_same_day_lq` INTEGER,
  `d_current_day` STRING,
  `d_current_week` STRING,
  `d_current_month` STRING,
  `d_current_quarter` STRING,
  `d_current_year` STRING
) USING parquet
CLUSTERED BY (`d_date_sk`) INTO 2 BUCKETS;
CREATE OR REPLACE TEMPORARY VIEW layoutbench_source (`d_date_sk` INTEGER, `d_date_id` STRING, `d_date` DATE, `d_month_seq` INTEGER, `d_week_seq` INTEGER, `d_quarter_seq` INTEGER, `d_year` INTEGER, `d_dow` INTEGER, `d_moy` INTEGER, `d_dom` INTEGER, `d_qoy` INTEGER, `d_fy_year` INTEGER, `d_fy_quarter_seq` INTEGER, `d_fy_week_seq` INTEGER, `d_day_name` STRING, `d_quarter_name` STRING, `d_holiday` STRING, `d_weekend` STRING, `d_following_holiday` STRING, `d_first_dom` INTEGER, `d_last_dom` INTEGER, `d_same_day_ly` INTEGER, `d_same_day_lq` INTEGER, `d_current_day` STRING, `d_current_week` STRING, `d_current_month` STRING, `d_current_quarter` STRING, `d_current_year` STRING)
USING parquet OPTIONS (path '<source>/date_dim');
INSERT INTO `layoutbench`.`date_dim`
SELECT /*+ REPARTITION(2, `d_date_sk`) */ *
FROM layoutbench_source;
CREATE TABLE `layoutbench`.`reason` (
  `r_reason_sk` INTEGER,
  `r_reason_id` STRING,
  `r_reason_desc` STRING
) USING parquet
CLUSTERED BY (`r_reason_sk`) INTO 2 BUCKETS;
CREATE OR REPLACE TEMPORARY VIEW layoutbench_source (`r_reason_sk` INTEGER, `r_reason_id` STRING, `r_reason_desc` STRING)
USING parquet OPTIONS (path '<source>/reason');
INSERT INTO `layoutbench`.`reason`
SELECT /*+ REPARTITION(2, `r_reason_sk`) */ *
FROM layoutbench_source;
ANALYZE TABLE `layoutbench`.`store_sales` COMPUTE STATISTICS;
ANALYZE TABLE `layoutbench`.`store_returns` COMPUTE STATISTICS;
ANALYZE TABLE `layoutbench`.`item` COMPUTE STATISTICS;
ANALYZE TABLE `layoutbench`.`customer` COMPUTE STATISTICS;
ANALYZE TABLE `layoutbench`.`store` COMPUTE STATISTICS;
ANALYZE TABLE `layoutbench`.`date_dim` COMPUTE STATISTICS;
ANALYZE TABLE `layoutbench`.`reason` COMPUTE STATISTICS;
