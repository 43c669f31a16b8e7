# yaml-language-server: $schema=schema.json
#
# Too few buckets leave cores idle; too many make small files and a task for each. More buckets do make a lookup read
# less. The report gives the size per bucket, which is what carries over to full size: the winning count does not.
description: One key and several bucket counts, the engine's own choice included
dataset: { generator: retail }

queries:
  return-rate:
    description: The ten items with the most returns per sale, among those sold over 100 times.
    file: queries/return-rate.sql
    parameters: { min_sales: 100 }
  one-item:
    description: The sales of one item, drawn in proportion to its sales.
    file: queries/one-item.sql
    parameters: { item: { from: store_sales.ss_item_sk } }

layouts:
  unbucketed:
    expect:
      return-rate: { shuffle: true }

  buckets:
    tables:
      store_sales: { hash: [ss_item_sk], buckets: &counts [1, 4, 13, 61, auto], colocate: items }
      store_returns: { hash: [sr_item_sk], buckets: *counts, colocate: items }
      item: { hash: [i_item_sk], buckets: *counts, colocate: items }
    expect:
      # PostgreSQL counts on the shards, but cannot join two grouped subqueries there.
      return-rate: { shuffle: false, postgres: { shuffle: true, cause: grouped-first } }
