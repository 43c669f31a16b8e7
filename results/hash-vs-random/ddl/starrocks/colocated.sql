/* layoutbench */
-- Layout: colocated
-- StarRocks sorts every table, by its first columns unless told otherwise. A table with no sort key is sorted by an added row number, layoutbench_row, which keeps the source order and counts in the stored bytes.
CREATE DATABASE `layoutbench`;
USE `layoutbench`;
SET enable_query_cache = false;
SET enable_plan_advisor = false;
SET enable_profile = false;
SET time_zone = '+00:00';
SET query_timeout = 86400;
SET new_planner_optimize_timeout = 60000;
SET broadcast_row_limit = 0;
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
PARTITION BY RANGE (`ss_sold_date_sk`) (
  PARTITION p0 VALUES LESS THAN ("2450846"),
  PARTITION p1 VALUES LESS THAN ("2450874"),
  PARTITION p2 VALUES LESS THAN ("2450905"),
  PARTITION p3 VALUES LESS THAN ("2450935"),
  PARTITION p4 VALUES LESS THAN ("2450966"),
  PARTITION p5 VALUES LESS THAN ("2450996"),
  PARTITION p6 VALUES LESS THAN ("2451027"),
  PARTITION p7 VALUES LESS THAN ("2451058"),
  PARTITION p8 VALUES LESS THAN ("2451088"),
  PARTITION p9 VALUES LESS THAN ("2451119"),
  PARTITION p10 VALUES LESS THAN ("2451149"),
  PARTITION p11 VALUES LESS THAN ("2451180"),
  PARTITION p12 VALUES LESS THAN ("2451211"),
  PARTITION p13 VALUES LESS THAN ("2451239"),
  PARTITION p14 VALUES LESS THAN ("2451270"),
  PARTITION p15 VALUES LESS THAN ("2451300"),
  PARTITION p16 VALUES LESS THAN ("2451331"),
  PARTITION p17 VALUES LESS THAN ("2451361"),
  PARTITION p18 VALUES LESS THAN ("2451392"),
  PARTITION p19 VALUES LESS THAN ("2451423"),
  PARTITION p20 VALUES LESS THAN ("2451453"),
  PARTITION p21 VALUES LESS THAN ("2451484"),
  PARTITION p22 VALUES LESS THAN ("2451514"),
  PARTITION p23 VALUES LESS THAN ("2451545"),
  PARTITION p24 VALUES LESS THAN ("2451576"),
  PARTITION p25 VALUES LESS THAN ("2451605"),
  PARTITION p26 VALUES LESS THAN ("2451636"),
  PARTITION p27 VALUES LESS THAN ("2451666"),
  PARTITION p28 VALUES LESS THAN ("2451697"),
  PARTITION p29 VALUES LESS THAN ("2451727"),
  PARTITION p30 VALUES LESS THAN ("2451758"),
  PARTITION p31 VALUES LESS THAN ("2451789"),
  PARTITION p32 VALUES LESS THAN ("2451819"),
  PARTITION p33 VALUES LESS THAN ("2451850"),
  PARTITION p34 VALUES LESS THAN ("2451880"),
  PARTITION p35 VALUES LESS THAN ("2451911"),
  PARTITION p36 VALUES LESS THAN ("2451942"),
  PARTITION p37 VALUES LESS THAN ("2451970"),
  PARTITION p38 VALUES LESS THAN ("2452001"),
  PARTITION p39 VALUES LESS THAN ("2452031"),
  PARTITION p40 VALUES LESS THAN ("2452062"),
  PARTITION p41 VALUES LESS THAN ("2452092"),
  PARTITION p42 VALUES LESS THAN ("2452123"),
  PARTITION p43 VALUES LESS THAN ("2452154"),
  PARTITION p44 VALUES LESS THAN ("2452184"),
  PARTITION p45 VALUES LESS THAN ("2452215"),
  PARTITION p46 VALUES LESS THAN ("2452245"),
  PARTITION p47 VALUES LESS THAN ("2452276"),
  PARTITION p48 VALUES LESS THAN ("2452307"),
  PARTITION p49 VALUES LESS THAN ("2452335"),
  PARTITION p50 VALUES LESS THAN ("2452366"),
  PARTITION p51 VALUES LESS THAN ("2452396"),
  PARTITION p52 VALUES LESS THAN ("2452427"),
  PARTITION p53 VALUES LESS THAN ("2452457"),
  PARTITION p54 VALUES LESS THAN ("2452488"),
  PARTITION p55 VALUES LESS THAN ("2452519"),
  PARTITION p56 VALUES LESS THAN ("2452549"),
  PARTITION p57 VALUES LESS THAN ("2452580"),
  PARTITION p58 VALUES LESS THAN ("2452610"),
  PARTITION p59 VALUES LESS THAN ("2452641"),
  PARTITION p60 VALUES LESS THAN (MAXVALUE)
)
DISTRIBUTED BY HASH (`ss_customer_sk`) BUCKETS 6
PROPERTIES ("replication_num" = "1", "colocate_with" = "layoutbench_g1");
CREATE VIEW `store_sales` AS SELECT `ss_sold_date_sk`, `ss_sold_time_sk`, `ss_item_sk`, `ss_customer_sk`, `ss_cdemo_sk`, `ss_hdemo_sk`, `ss_addr_sk`, `ss_store_sk`, `ss_promo_sk`, `ss_ticket_number`, `ss_quantity`, `ss_wholesale_cost`, `ss_list_price`, `ss_sales_price`, `ss_ext_discount_amt`, `ss_ext_sales_price`, `ss_ext_wholesale_cost`, `ss_ext_list_price`, `ss_ext_tax`, `ss_coupon_amt`, `ss_net_paid`, `ss_net_paid_inc_tax`, `ss_net_profit` FROM `store_sales__stored`;
CREATE TABLE `customer__stored` (
  `layoutbench_row` BIGINT NOT NULL,
  `c_customer_sk` INT NULL,
  `c_customer_id` VARCHAR(1048576) NULL,
  `c_current_cdemo_sk` INT NULL,
  `c_current_hdemo_sk` INT NULL,
  `c_current_addr_sk` INT NULL,
  `c_first_shipto_date_sk` INT NULL,
  `c_first_sales_date_sk` INT NULL,
  `c_salutation` VARCHAR(1048576) NULL,
  `c_first_name` VARCHAR(1048576) NULL,
  `c_last_name` VARCHAR(1048576) NULL,
  `c_preferred_cust_flag` VARCHAR(1048576) NULL,
  `c_birth_day` INT NULL,
  `c_birth_month` INT NULL,
  `c_birth_year` INT NULL,
  `c_birth_country` VARCHAR(1048576) NULL,
  `c_login` VARCHAR(1048576) NULL,
  `c_email_address` VARCHAR(1048576) NULL,
  `c_last_review_date_sk` INT NULL
)
DUPLICATE KEY (`layoutbench_row`)
DISTRIBUTED BY HASH (`c_customer_sk`) BUCKETS 6
PROPERTIES ("replication_num" = "1", "colocate_with" = "layoutbench_g1");
CREATE VIEW `customer` AS SELECT `c_customer_sk`, `c_customer_id`, `c_current_cdemo_sk`, `c_current_hdemo_sk`, `c_current_addr_sk`, `c_first_shipto_date_sk`, `c_first_sales_date_sk`, `c_salutation`, `c_first_name`, `c_last_name`, `c_preferred_cust_flag`, `c_birth_day`, `c_birth_month`, `c_birth_year`, `c_birth_country`, `c_login`, `c_email_address`, `c_last_review_date_sk` FROM `customer__stored`;
ANALYZE FULL TABLE `store_sales__stored` (`ss_sold_date_sk`, `ss_customer_sk`, `ss_net_paid`) WITH SYNC MODE;
ANALYZE FULL TABLE `customer__stored` (`c_customer_sk`, `c_preferred_cust_flag`) WITH SYNC MODE;
