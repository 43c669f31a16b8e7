# The queries on which the estimates of bytes moved were fitted. The broadcast threshold suits scale 0.1.
description: One query for each way in which Spark moves rows
dataset: { generator: retail }
settings:
  spark: { spark.sql.autoBroadcastJoinThreshold: 100000, spark.sql.requireAllClusterKeysForCoPartition: false }
queries:
  tickets:
    sql: SELECT count(*) AS n, max(paid) AS most FROM (SELECT ss_ticket_number, sum(ss_net_paid) AS paid FROM store_sales GROUP BY ss_ticket_number) t
  buyers:
    sql: SELECT ss_item_sk, count(DISTINCT ss_customer_sk) AS n FROM store_sales GROUP BY ss_item_sk ORDER BY n DESC, ss_item_sk LIMIT 10
  names:
    sql: SELECT c_customer_sk, c_last_name, c_email_address, sum(ss_net_paid) AS paid FROM store_sales JOIN date_dim ON d_date_sk = ss_sold_date_sk JOIN customer ON c_customer_sk = ss_customer_sk WHERE d_year = 2001 GROUP BY c_customer_sk, c_last_name, c_email_address ORDER BY paid DESC NULLS LAST, c_customer_sk LIMIT 10
  running:
    sql: SELECT max(s) AS most FROM (SELECT sum(ss_quantity) OVER (PARTITION BY ss_item_sk ORDER BY ss_sold_date_sk) AS s FROM store_sales) t
  rollup:
    sql: SELECT count(*) AS n, max(q) AS most FROM (SELECT ss_store_sk, ss_item_sk, sum(ss_quantity) AS q FROM store_sales GROUP BY ROLLUP (ss_store_sk, ss_item_sk)) t
  lines:
    sql: SELECT i_category, sum(sr_return_amt) AS back, sum(ss_net_paid) AS paid FROM store_sales JOIN store_returns ON sr_item_sk = ss_item_sk AND sr_ticket_number = ss_ticket_number JOIN item ON i_item_sk = ss_item_sk GROUP BY i_category
  both:
    sql: SELECT count(*) AS n, max(q) AS most FROM (SELECT k, sum(q) AS q FROM (SELECT ss_customer_sk AS k, ss_quantity AS q FROM store_sales UNION ALL SELECT sr_customer_sk, sr_return_quantity FROM store_returns) u GROUP BY k) t
  twice:
    sql: WITH d AS (SELECT ss_customer_sk AS k, ss_item_sk AS i, sum(ss_quantity) AS q FROM store_sales GROUP BY ss_customer_sk, ss_item_sk) SELECT count(*) AS n FROM d a JOIN d b ON a.k = b.k AND a.i = b.i WHERE a.q + b.q > 100
  returners:
    sql: SELECT count(*) AS n, sum(ss_quantity) AS q FROM store_sales WHERE ss_customer_sk IN (SELECT sr_customer_sk FROM store_returns WHERE sr_return_quantity > 80)
  late:
    sql: SELECT c_birth_year, sum(ss_net_paid) AS paid, sum(sr_return_amt) AS back FROM store_sales LEFT JOIN store_returns ON sr_item_sk = ss_item_sk AND sr_ticket_number = ss_ticket_number JOIN (SELECT c_customer_sk, c_birth_year, c_email_address, c_last_name FROM customer WHERE c_birth_month = 3) c ON c_customer_sk = ss_customer_sk WHERE length(c_email_address) + length(c_last_name) > ss_quantity GROUP BY c_birth_year
  best:
    sql: SELECT count(*) AS n, sum(p) AS paid FROM (SELECT ss_net_paid AS p, rank() OVER (PARTITION BY ss_item_sk ORDER BY ss_net_paid DESC NULLS LAST) AS r FROM store_sales) t WHERE r <= 3
  baskets:
    sql: SELECT count(*) AS n, max(q) AS most FROM (SELECT ss_ticket_number, d_moy, sum(ss_quantity) AS q FROM store_sales JOIN date_dim ON d_date_sk = ss_sold_date_sk WHERE d_year = 1999 GROUP BY ss_ticket_number, d_moy) t
  brands:
    sql: SELECT i_brand, count(DISTINCT ss_customer_sk) AS c, count(DISTINCT ss_ticket_number) AS t FROM store_sales JOIN item ON i_item_sk = ss_item_sk GROUP BY i_brand
  kept:
    sql: SELECT count(*) AS n, sum(ss_net_paid) AS paid FROM store_sales JOIN date_dim ON d_date_sk = ss_sold_date_sk WHERE d_moy = 12 AND NOT EXISTS (SELECT 1 FROM store_returns WHERE sr_item_sk = ss_item_sk AND sr_ticket_number = ss_ticket_number)
  balance:
    sql: WITH s AS (SELECT ss_customer_sk AS k, sum(ss_net_paid) AS paid FROM store_sales GROUP BY ss_customer_sk) SELECT c_email_address, paid FROM s JOIN customer ON c_customer_sk = k ORDER BY paid DESC NULLS LAST, c_email_address LIMIT 10
layouts:
  plain: {}
  by-item:
    tables:
      store_sales: { hash: [ss_item_sk], buckets: 7 }
      store_returns: { hash: [sr_item_sk], buckets: 7 }
      customer: { hash: [c_customer_sk], buckets: 7 }
  by-customer:
    tables:
      store_sales: { hash: [ss_customer_sk], buckets: 7 }
      store_returns: { hash: [sr_customer_sk], buckets: 7 }
      customer: { hash: [c_customer_sk], buckets: 7 }
