-- Layout: unbucketed
-- A table with no hash key is dealt out row by row, to its random buckets or else to one part on each shard.
-- On every server
SET "enable_partitionwise_join" = 'on';
SET "enable_partitionwise_aggregate" = 'on';
SET "jit" = 'off';
SET "cursor_tuple_fraction" = '1';
SET "default_statistics_target" = '10';
-- On shard 0
CREATE SCHEMA "layoutbench";
CREATE TABLE "layoutbench"."store_sales__p0of3" ("ss_sold_date_sk" INTEGER, "ss_sold_time_sk" INTEGER, "ss_item_sk" INTEGER, "ss_customer_sk" INTEGER, "ss_cdemo_sk" INTEGER, "ss_hdemo_sk" INTEGER, "ss_addr_sk" INTEGER, "ss_store_sk" INTEGER, "ss_promo_sk" INTEGER, "ss_ticket_number" BIGINT, "ss_quantity" INTEGER, "ss_wholesale_cost" DECIMAL(7,2), "ss_list_price" DECIMAL(7,2), "ss_sales_price" DECIMAL(7,2), "ss_ext_discount_amt" DECIMAL(7,2), "ss_ext_sales_price" DECIMAL(7,2), "ss_ext_wholesale_cost" DECIMAL(7,2), "ss_ext_list_price" DECIMAL(7,2), "ss_ext_tax" DECIMAL(7,2), "ss_coupon_amt" DECIMAL(7,2), "ss_net_paid" DECIMAL(7,2), "ss_net_paid_inc_tax" DECIMAL(7,2), "ss_net_profit" DECIMAL(7,2));
COPY "layoutbench"."store_sales__p0of3" FROM STDIN;
CREATE TABLE "layoutbench"."store_returns__p0of3" ("sr_returned_date_sk" INTEGER, "sr_return_time_sk" INTEGER, "sr_item_sk" INTEGER, "sr_customer_sk" INTEGER, "sr_cdemo_sk" INTEGER, "sr_hdemo_sk" INTEGER, "sr_addr_sk" INTEGER, "sr_store_sk" INTEGER, "sr_reason_sk" INTEGER, "sr_ticket_number" BIGINT, "sr_return_quantity" INTEGER, "sr_return_amt" DECIMAL(7,2), "sr_return_tax" DECIMAL(7,2), "sr_return_amt_inc_tax" DECIMAL(7,2), "sr_fee" DECIMAL(7,2), "sr_return_ship_cost" DECIMAL(7,2), "sr_refunded_cash" DECIMAL(7,2), "sr_reversed_charge" DECIMAL(7,2), "sr_store_credit" DECIMAL(7,2), "sr_net_loss" DECIMAL(7,2));
COPY "layoutbench"."store_returns__p0of3" FROM STDIN;
VACUUM (FREEZE, ANALYZE) "layoutbench"."store_sales__p0of3";
VACUUM (FREEZE, ANALYZE) "layoutbench"."store_returns__p0of3";
-- On shard 1
CREATE SCHEMA "layoutbench";
CREATE TABLE "layoutbench"."store_sales__p1of3" ("ss_sold_date_sk" INTEGER, "ss_sold_time_sk" INTEGER, "ss_item_sk" INTEGER, "ss_customer_sk" INTEGER, "ss_cdemo_sk" INTEGER, "ss_hdemo_sk" INTEGER, "ss_addr_sk" INTEGER, "ss_store_sk" INTEGER, "ss_promo_sk" INTEGER, "ss_ticket_number" BIGINT, "ss_quantity" INTEGER, "ss_wholesale_cost" DECIMAL(7,2), "ss_list_price" DECIMAL(7,2), "ss_sales_price" DECIMAL(7,2), "ss_ext_discount_amt" DECIMAL(7,2), "ss_ext_sales_price" DECIMAL(7,2), "ss_ext_wholesale_cost" DECIMAL(7,2), "ss_ext_list_price" DECIMAL(7,2), "ss_ext_tax" DECIMAL(7,2), "ss_coupon_amt" DECIMAL(7,2), "ss_net_paid" DECIMAL(7,2), "ss_net_paid_inc_tax" DECIMAL(7,2), "ss_net_profit" DECIMAL(7,2));
COPY "layoutbench"."store_sales__p1of3" FROM STDIN;
CREATE TABLE "layoutbench"."store_returns__p1of3" ("sr_returned_date_sk" INTEGER, "sr_return_time_sk" INTEGER, "sr_item_sk" INTEGER, "sr_customer_sk" INTEGER, "sr_cdemo_sk" INTEGER, "sr_hdemo_sk" INTEGER, "sr_addr_sk" INTEGER, "sr_store_sk" INTEGER, "sr_reason_sk" INTEGER, "sr_ticket_number" BIGINT, "sr_return_quantity" INTEGER, "sr_return_amt" DECIMAL(7,2), "sr_return_tax" DECIMAL(7,2), "sr_return_amt_inc_tax" DECIMAL(7,2), "sr_fee" DECIMAL(7,2), "sr_return_ship_cost" DECIMAL(7,2), "sr_refunded_cash" DECIMAL(7,2), "sr_reversed_charge" DECIMAL(7,2), "sr_store_credit" DECIMAL(7,2), "sr_net_loss" DECIMAL(7,2));
COPY "layoutbench"."store_returns__p1of3" FROM STDIN;
VACUUM (FREEZE, ANALYZE) "layoutbench"."store_sales__p1of3";
VACUUM (FREEZE, ANALYZE) "layoutbench"."store_returns__p1of3";
-- On shard 2
CREATE SCHEMA "layoutbench";
CREATE TABLE "layoutbench"."store_sales__p2of3" ("ss_sold_date_sk" INTEGER, "ss_sold_time_sk" INTEGER, "ss_item_sk" INTEGER, "ss_customer_sk" INTEGER, "ss_cdemo_sk" INTEGER, "ss_hdemo_sk" INTEGER, "ss_addr_sk" INTEGER, "ss_store_sk" INTEGER, "ss_promo_sk" INTEGER, "ss_ticket_number" BIGINT, "ss_quantity" INTEGER, "ss_wholesale_cost" DECIMAL(7,2), "ss_list_price" DECIMAL(7,2), "ss_sales_price" DECIMAL(7,2), "ss_ext_discount_amt" DECIMAL(7,2), "ss_ext_sales_price" DECIMAL(7,2), "ss_ext_wholesale_cost" DECIMAL(7,2), "ss_ext_list_price" DECIMAL(7,2), "ss_ext_tax" DECIMAL(7,2), "ss_coupon_amt" DECIMAL(7,2), "ss_net_paid" DECIMAL(7,2), "ss_net_paid_inc_tax" DECIMAL(7,2), "ss_net_profit" DECIMAL(7,2));
COPY "layoutbench"."store_sales__p2of3" FROM STDIN;
CREATE TABLE "layoutbench"."store_returns__p2of3" ("sr_returned_date_sk" INTEGER, "sr_return_time_sk" INTEGER, "sr_item_sk" INTEGER, "sr_customer_sk" INTEGER, "sr_cdemo_sk" INTEGER, "sr_hdemo_sk" INTEGER, "sr_addr_sk" INTEGER, "sr_store_sk" INTEGER, "sr_reason_sk" INTEGER, "sr_ticket_number" BIGINT, "sr_return_quantity" INTEGER, "sr_return_amt" DECIMAL(7,2), "sr_return_tax" DECIMAL(7,2), "sr_return_amt_inc_tax" DECIMAL(7,2), "sr_fee" DECIMAL(7,2), "sr_return_ship_cost" DECIMAL(7,2), "sr_refunded_cash" DECIMAL(7,2), "sr_reversed_charge" DECIMAL(7,2), "sr_store_credit" DECIMAL(7,2), "sr_net_loss" DECIMAL(7,2));
COPY "layoutbench"."store_returns__p2of3" FROM STDIN;
VACUUM (FREEZE, ANALYZE) "layoutbench"."store_sales__p2of3";
VACUUM (FREEZE, ANALYZE) "layoutbench"."store_returns__p2of3";
-- On the coordinator
CREATE SCHEMA "layoutbench";
CREATE EXTENSION IF NOT EXISTS postgres_fdw;
CREATE SERVER "layoutbench_shard0" FOREIGN DATA WRAPPER postgres_fdw OPTIONS ("host" '<host>', "port" '<port>', "dbname" '<database>', "options" '-c enable_partitionwise_join=on -c enable_partitionwise_aggregate=on -c jit=off -c cursor_tuple_fraction=1 -c default_statistics_target=10', "use_remote_estimate" 'true', "async_capable" 'true', "fetch_size" '10000', "fdw_tuple_cost" '0.2');
CREATE USER MAPPING FOR CURRENT_USER SERVER "layoutbench_shard0" OPTIONS ("user" '<user>', "password" '<password>');
CREATE SERVER "layoutbench_shard1" FOREIGN DATA WRAPPER postgres_fdw OPTIONS ("host" '<host>', "port" '<port>', "dbname" '<database>', "options" '-c enable_partitionwise_join=on -c enable_partitionwise_aggregate=on -c jit=off -c cursor_tuple_fraction=1 -c default_statistics_target=10', "use_remote_estimate" 'true', "async_capable" 'true', "fetch_size" '10000', "fdw_tuple_cost" '0.2');
CREATE USER MAPPING FOR CURRENT_USER SERVER "layoutbench_shard1" OPTIONS ("user" '<user>', "password" '<password>');
CREATE SERVER "layoutbench_shard2" FOREIGN DATA WRAPPER postgres_fdw OPTIONS ("host" '<host>', "port" '<port>', "dbname" '<database>', "options" '-c enable_partitionwise_join=on -c enable_partitionwise_aggregate=on -c jit=off -c cursor_tuple_fraction=1 -c default_statistics_target=10', "use_remote_estimate" 'true', "async_capable" 'true', "fetch_size" '10000', "fdw_tuple_cost" '0.2');
CREATE USER MAPPING FOR CURRENT_USER SERVER "layoutbench_shard2" OPTIONS ("user" '<user>', "password" '<password>');
CREATE TABLE "layoutbench"."store_sales" ("ss_sold_date_sk" INTEGER, "ss_sold_time_sk" INTEGER, "ss_item_sk" INTEGER, "ss_customer_sk" INTEGER, "ss_cdemo_sk" INTEGER, "ss_hdemo_sk" INTEGER, "ss_addr_sk" INTEGER, "ss_store_sk" INTEGER, "ss_promo_sk" INTEGER, "ss_ticket_number" BIGINT, "ss_quantity" INTEGER, "ss_wholesale_cost" DECIMAL(7,2), "ss_list_price" DECIMAL(7,2), "ss_sales_price" DECIMAL(7,2), "ss_ext_discount_amt" DECIMAL(7,2), "ss_ext_sales_price" DECIMAL(7,2), "ss_ext_wholesale_cost" DECIMAL(7,2), "ss_ext_list_price" DECIMAL(7,2), "ss_ext_tax" DECIMAL(7,2), "ss_coupon_amt" DECIMAL(7,2), "ss_net_paid" DECIMAL(7,2), "ss_net_paid_inc_tax" DECIMAL(7,2), "ss_net_profit" DECIMAL(7,2));
CREATE FOREIGN TABLE "layoutbench"."store_sales__p0of3" () INHERITS ("layoutbench"."store_sales") SERVER "layoutbench_shard0";
CREATE FOREIGN TABLE "layoutbench"."store_sales__p1of3" () INHERITS ("layoutbench"."store_sales") SERVER "layoutbench_shard1";
CREATE FOREIGN TABLE "layoutbench"."store_sales__p2of3" () INHERITS ("layoutbench"."store_sales") SERVER "layoutbench_shard2";
CREATE TABLE "layoutbench"."store_returns" ("sr_returned_date_sk" INTEGER, "sr_return_time_sk" INTEGER, "sr_item_sk" INTEGER, "sr_customer_sk" INTEGER, "sr_cdemo_sk" INTEGER, "sr_hdemo_sk" INTEGER, "sr_addr_sk" INTEGER, "sr_store_sk" INTEGER, "sr_reason_sk" INTEGER, "sr_ticket_number" BIGINT, "sr_return_quantity" INTEGER, "sr_return_amt" DECIMAL(7,2), "sr_return_tax" DECIMAL(7,2), "sr_return_amt_inc_tax" DECIMAL(7,2), "sr_fee" DECIMAL(7,2), "sr_return_ship_cost" DECIMAL(7,2), "sr_refunded_cash" DECIMAL(7,2), "sr_reversed_charge" DECIMAL(7,2), "sr_store_credit" DECIMAL(7,2), "sr_net_loss" DECIMAL(7,2));
CREATE FOREIGN TABLE "layoutbench"."store_returns__p0of3" () INHERITS ("layoutbench"."store_returns") SERVER "layoutbench_shard0";
CREATE FOREIGN TABLE "layoutbench"."store_returns__p1of3" () INHERITS ("layoutbench"."store_returns") SERVER "layoutbench_shard1";
CREATE FOREIGN TABLE "layoutbench"."store_returns__p2of3" () INHERITS ("layoutbench"."store_returns") SERVER "layoutbench_shard2";
ANALYZE "layoutbench"."store_sales";
ANALYZE "layoutbench"."store_returns";
SET search_path = "layoutbench";
