# yaml-language-server: $schema=schema.json
#
# A join of single lines cannot aggregate before it moves its rows, so this is where buckets pay most.
# Hashing on the whole join key removes the join's shuffle, but not that of a later GROUP BY item. Hashing on the
# item alone can remove both, though Spark uses such buckets only when told to. One hashed side saves that side's move.
description: Sales joined to returns line by line, hashed on part of the key, all of it, or one side
dataset: { generator: retail }

# At small scales a planner would broadcast the returns, which it cannot do at real ones.
settings:
  spark: { spark.sql.autoBroadcastJoinThreshold: -1 }
  starrocks: { broadcast_row_limit: 0 }
  doris: { broadcast_row_count_limit: 0 }

queries:
  net-sales:
    description: The hundred customers with the most sales net of returns.
    file: queries/net-sales.sql
  year-cohort:
    description: The ten items of the year 2000 whose sales came back most often.
    file: queries/year-cohort.sql
    parameters:
      min_sales: { fromScale: { 0: 50, 10: 100 } }

layouts:
  unbucketed:
    expect:
      net-sales: { shuffle: true, spark: { join: shuffle } }
      year-cohort: { shuffle: true, spark: { join: shuffle } }

  by-item:
    description: Both tables hashed on the item, which is part of the join key.
    tables: &by-item
      store_sales: { hash: [ss_item_sk], buckets: 13, colocate: lines }
      store_returns: { hash: [sr_item_sk], buckets: 13, colocate: lines }
    expect:
      net-sales: { join: colocate, spark: { join: shuffle, cause: setting } }
      year-cohort: { shuffle: false, spark: { shuffle: true, cause: setting } }

  by-item-allowed:
    description: The same, with Spark allowed to use buckets on part of a join key.
    engines: [spark]
    tables: *by-item
    settings:
      spark: { spark.sql.requireAllClusterKeysForCoPartition: false }
    expect:
      net-sales: { join: colocate }
      year-cohort: { shuffle: false }

  by-line:
    description: Both tables hashed on the whole join key.
    tables:
      store_sales: { hash: [ss_item_sk, ss_ticket_number], buckets: 13, colocate: lines }
      store_returns: { hash: [sr_item_sk, sr_ticket_number], buckets: 13, colocate: lines }
    expect:
      net-sales: { join: colocate }
      year-cohort: { join: colocate, cause: missing-column }

  sales-only:
    description: Only the larger table hashed on the join key.
    tables:
      store_sales: { hash: [ss_item_sk, ss_ticket_number], buckets: 13 }
    expect:
      net-sales: { spark: { join: bucket-shuffle, cause: not-hashed } }
      year-cohort: { spark: { join: bucket-shuffle, cause: not-hashed } }
