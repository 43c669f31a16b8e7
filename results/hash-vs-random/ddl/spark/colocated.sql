-- Layout: colocated
-- Spark has no colocation groups. Tables with equal buckets already join without a shuffle, so colocate changes nothing.
-- Spark has no range partitions. Each range is a folder, by a derived column that a view hides, and queries skip its files by their Parquet statistics.
SET `spark.sql.variable.substitute` = `false`;
SET `spark.sql.session.timeZone` = `UTC`;
SET `spark.sql.autoBroadcastJoinThreshold` = `-1`;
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
PARTITIONED BY (layoutbench_range)
CLUSTERED BY (`ss_customer_sk`) INTO 6 BUCKETS;
CREATE OR REPLACE TEMPORARY VIEW layoutbench_source (`ss_sold_date_sk` INTEGER, `ss_sold_time_sk` INTEGER, `ss_item_sk` INTEGER, `ss_customer_sk` INTEGER, `ss_cdemo_sk` INTEGER, `ss_hdemo_sk` INTEGER, `ss_addr_sk` INTEGER, `ss_store_sk` INTEGER, `ss_promo_sk` INTEGER, `ss_ticket_number` BIGINT, `ss_quantity` INTEGER, `ss_wholesale_cost` DECIMAL(7,2), `ss_list_price` DECIMAL(7,2), `ss_sales_price` DECIMAL(7,2), `ss_ext_discount_amt` DECIMAL(7,2), `ss_ext_sales_price` DECIMAL(7,2), `ss_ext_wholesale_cost` DECIMAL(7,2), `ss_ext_list_price` DECIMAL(7,2), `ss_ext_tax` DECIMAL(7,2), `ss_coupon_amt` DECIMAL(7,2), `ss_net_paid` DECIMAL(7,2), `ss_net_paid_inc_tax` DECIMAL(7,2), `ss_net_profit` DECIMAL(7,2))
USING parquet OPTIONS (path '<source>/store_sales');
INSERT INTO `layoutbench`.`store_sales`
SELECT /*+ REPARTITION(6, `ss_customer_sk`) */ *, CASE
  WHEN `ss_sold_date_sk` >= 2452641 THEN 60
  WHEN `ss_sold_date_sk` >= 2452610 THEN 59
  WHEN `ss_sold_date_sk` >= 2452580 THEN 58
  WHEN `ss_sold_date_sk` >= 2452549 THEN 57
  WHEN `ss_sold_date_sk` >= 2452519 THEN 56
  WHEN `ss_sold_date_sk` >= 2452488 THEN 55
  WHEN `ss_sold_date_sk` >= 2452457 THEN 54
  WHEN `ss_sold_date_sk` >= 2452427 THEN 53
  WHEN `ss_sold_date_sk` >= 2452396 THEN 52
  WHEN `ss_sold_date_sk` >= 2452366 THEN 51
  WHEN `ss_sold_date_sk` >= 2452335 THEN 50
  WHEN `ss_sold_date_sk` >= 2452307 THEN 49
  WHEN `ss_sold_date_sk` >= 2452276 THEN 48
  WHEN `ss_sold_date_sk` >= 2452245 THEN 47
  WHEN `ss_sold_date_sk` >= 2452215 THEN 46
  WHEN `ss_sold_date_sk` >= 2452184 THEN 45
  WHEN `ss_sold_date_sk` >= 2452154 THEN 44
  WHEN `ss_sold_date_sk` >= 2452123 THEN 43
  WHEN `ss_sold_date_sk` >= 2452092 THEN 42
  WHEN `ss_sold_date_sk` >= 2452062 THEN 41
  WHEN `ss_sold_date_sk` >= 2452031 THEN 40
  WHEN `ss_sold_date_sk` >= 2452001 THEN 39
  WHEN `ss_sold_date_sk` >= 2451970 THEN 38
  WHEN `ss_sold_date_sk` >= 2451942 THEN 37
  WHEN `ss_sold_date_sk` >= 2451911 THEN 36
  WHEN `ss_sold_date_sk` >= 2451880 THEN 35
  WHEN `ss_sold_date_sk` >= 2451850 THEN 34
  WHEN `ss_sold_date_sk` >= 2451819 THEN 33
  WHEN `ss_sold_date_sk` >= 2451789 THEN 32
  WHEN `ss_sold_date_sk` >= 2451758 THEN 31
  WHEN `ss_sold_date_sk` >= 2451727 THEN 30
  WHEN `ss_sold_date_sk` >= 2451697 THEN 29
  WHEN `ss_sold_date_sk` >= 2451666 THEN 28
  WHEN `ss_sold_date_sk` >= 2451636 THEN 27
  WHEN `ss_sold_date_sk` >= 2451605 THEN 26
  WHEN `ss_sold_date_sk` >= 2451576 THEN 25
  WHEN `ss_sold_date_sk` >= 2451545 THEN 24
  WHEN `ss_sold_date_sk` >= 2451514 THEN 23
  WHEN `ss_sold_date_sk` >= 2451484 THEN 22
  WHEN `ss_sold_date_sk` >= 2451453 THEN 21
  WHEN `ss_sold_date_sk` >= 2451423 THEN 20
  WHEN `ss_sold_date_sk` >= 2451392 THEN 19
  WHEN `ss_sold_date_sk` >= 2451361 THEN 18
  WHEN `ss_sold_date_sk` >= 2451331 THEN 17
  WHEN `ss_sold_date_sk` >= 2451300 THEN 16
  WHEN `ss_sold_date_sk` >= 2451270 THEN 15
  WHEN `ss_sold_date_sk` >= 2451239 THEN 14
  WHEN `ss_sold_date_sk` >= 2451211 THEN 13
  WHEN `ss_sold_date_sk` >= 2451180 THEN 12
  WHEN `ss_sold_date_sk` >= 2451149 THEN 11
  WHEN `ss_sold_date_sk` >= 2451119 THEN 10
  WHEN `ss_sold_date_sk` >= 2451088 THEN 9
  WHEN `ss_sold_date_sk` >= 2451058 THEN 8
  WHEN `ss_sold_date_sk` >= 2451027 THEN 7
  WHEN `ss_sold_date_sk` >= 2450996 THEN 6
  WHEN `ss_sold_date_sk` >= 2450966 THEN 5
  WHEN `ss_sold_date_sk` >= 2450935 THEN 4
  WHEN `ss_sold_date_sk` >= 2450905 THEN 3
  WHEN `ss_sold_date_sk` >= 2450874 THEN 2
  WHEN `ss_sold_date_sk` >= 2450846 THEN 1
  ELSE 0 END AS layoutbench_range
FROM layoutbench_source;
CREATE TEMPORARY VIEW `store_sales` AS
SELECT `ss_sold_date_sk`, `ss_sold_time_sk`, `ss_item_sk`, `ss_customer_sk`, `ss_cdemo_sk`, `ss_hdemo_sk`, `ss_addr_sk`, `ss_store_sk`, `ss_promo_sk`, `ss_ticket_number`, `ss_quantity`, `ss_wholesale_cost`, `ss_list_price`, `ss_sales_price`, `ss_ext_discount_amt`, `ss_ext_sales_price`, `ss_ext_wholesale_cost`, `ss_ext_list_price`, `ss_ext_tax`, `ss_coupon_amt`, `ss_net_paid`, `ss_net_paid_inc_tax`, `ss_net_profit` FROM `layoutbench`.`store_sales`;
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
CLUSTERED BY (`c_customer_sk`) INTO 6 BUCKETS;
CREATE OR REPLACE TEMPORARY VIEW layoutbench_source (`c_customer_sk` INTEGER, `c_customer_id` STRING, `c_current_cdemo_sk` INTEGER, `c_current_hdemo_sk` INTEGER, `c_current_addr_sk` INTEGER, `c_first_shipto_date_sk` INTEGER, `c_first_sales_date_sk` INTEGER, `c_salutation` STRING, `c_first_name` STRING, `c_last_name` STRING, `c_preferred_cust_flag` STRING, `c_birth_day` INTEGER, `c_birth_month` INTEGER, `c_birth_year` INTEGER, `c_birth_country` STRING, `c_login` STRING, `c_email_address` STRING, `c_last_review_date_sk` INTEGER)
USING parquet OPTIONS (path '<source>/customer');
INSERT INTO `layoutbench`.`customer`
SELECT /*+ REPARTITION(6, `c_customer_sk`) */ *
FROM layoutbench_source;
ANALYZE TABLE `layoutbench`.`store_sales` COMPUTE STATISTICS;
ANALYZE TABLE `layoutbench`.`customer` COMPUTE STATISTICS;
