description: The advised layout beside today's.
dataset:
  generator: retail
queries:
  margin-after-returns:
    description: 4 runs in the workload.
    file: queries/margin-after-returns.sql
    reference: baseline
  net-revenue-by-store:
    description: 8 runs in the workload.
    file: queries/net-revenue-by-store.sql
    reference: baseline
  return-delay:
    description: 2 runs in the workload.
    file: queries/return-delay.sql
    reference: baseline
  best-customers:
    description: 6 runs in the workload.
    file: queries/best-customers.sql
    reference: baseline
  over-refunds:
    description: 1 run in the workload.
    file: queries/over-refunds.sql
    reference: baseline
  days-between-visits:
    description: 2 runs in the workload.
    file: queries/days-between-visits.sql
    reference: baseline
  basket-sizes:
    description: 4 runs in the workload.
    file: queries/basket-sizes.sql
    reference: baseline
  deep-discounts:
    description: 2 runs in the workload.
    file: queries/deep-discounts.sql
    reference: baseline
  serial-returners:
    description: 2 runs in the workload.
    file: queries/serial-returners.sql
    reference: baseline
  lapsed-customers:
    description: 1 run in the workload.
    file: queries/lapsed-customers.sql
    reference: baseline
  item-reach:
    description: 2 runs in the workload.
    file: queries/item-reach.sql
    reference: baseline
  price-jumps:
    description: 1 run in the workload.
    file: queries/price-jumps.sql
    reference: baseline
  bought-with-music:
    description: 1 run in the workload.
    file: queries/bought-with-music.sql
    reference: baseline
  store-best-sellers:
    description: 2 runs in the workload.
    file: queries/store-best-sellers.sql
    reference: baseline
  spend-by-country:
    description: 4 runs in the workload.
    file: queries/spend-by-country.sql
    reference: baseline
  item-return-rate:
    description: 4 runs in the workload.
    file: queries/item-return-rate.sql
    reference: baseline
  category-by-quarter:
    description: 12 runs in the workload.
    file: queries/category-by-quarter.sql
    reference: baseline
  daily-takings:
    description: 24 runs in the workload.
    file: queries/daily-takings.sql
    reference: baseline
baseline: current
layouts:
  current:
    tables: {}
  advised:
    tables:
      store_sales:
        hash:
          - ss_item_sk
        buckets: 2
        sort:
          - ss_sold_date_sk
      store_returns:
        hash:
          - sr_item_sk
        buckets: 2
        sort:
          - sr_item_sk
    settings:
      spark:
        spark.sql.requireAllClusterKeysForCoPartition: false
  first-column:
    tables:
      store_sales:
        hash:
          - ss_sold_date_sk
        buckets: 13
      store_returns:
        hash:
          - sr_returned_date_sk
        buckets: 2
      item:
        hash:
          - i_item_sk
        buckets: 2
      customer:
        hash:
          - c_customer_sk
        buckets: 2
      store:
        hash:
          - s_store_sk
        buckets: 2
      date_dim:
        hash:
          - d_date_sk
        buckets: 2
      reason:
        hash:
          - r_reason_sk
        buckets: 2
    settings:
      spark:
        spark.sql.requireAllClusterKeysForCoPartition: false
  most-joined:
    tables:
      store_sales:
        hash:
          - ss_sold_date_sk
        buckets: 13
      store_returns:
        hash:
          - sr_item_sk
        buckets: 2
      item:
        hash:
          - i_item_sk
        buckets: 2
      customer:
        hash:
          - c_customer_sk
        buckets: 2
      store:
        hash:
          - s_store_sk
        buckets: 2
      date_dim:
        hash:
          - d_date_sk
        buckets: 2
      reason:
        hash:
          - r_reason_sk
        buckets: 2
    settings:
      spark:
        spark.sql.requireAllClusterKeysForCoPartition: false
  runner-up:
    tables:
      store_sales:
        hash:
          - ss_ticket_number
        buckets: 2
        sort:
          - ss_ticket_number
      store_returns:
        hash:
          - sr_ticket_number
        buckets: 2
        sort:
          - sr_ticket_number
    settings:
      spark:
        spark.sql.requireAllClusterKeysForCoPartition: false
