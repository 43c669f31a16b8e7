# yaml-language-server: $schema=schema.json
#
# One customer has 30% of the lines. Hashing on the customer puts them all in one bucket, and a query waits for that
# bucket. Random buckets are even, but every aggregate shuffles. Salting spreads the hot customer alone, and a query
# that groups by the salt first stays within its buckets. With few cores the slowest bucket matters less than on a
# cluster, so read the rows per bucket beside the times.
description: A hot customer under random buckets, a plain hash and a salted key
dataset: { generator: retail, skew: { customer: 0.3 } }

queries:
  tickets-per-customer:
    description: The ten customers with the most tickets.
    sql: |
      SELECT ss_customer_sk, count(DISTINCT ss_ticket_number) AS tickets, sum(ss_net_paid) AS paid
      FROM store_sales
      GROUP BY ss_customer_sk
      ORDER BY tickets DESC, ss_customer_sk
      LIMIT 10
    variants:
      # The salt follows the ticket, so no ticket is counted twice.
      - layout: salted
        sql: |
          SELECT ss_customer_sk, sum(tickets) AS tickets, sum(paid) AS paid
          FROM (
            SELECT ss_customer_sk, salt, count(DISTINCT ss_ticket_number) AS tickets, sum(ss_net_paid) AS paid
            FROM store_sales
            GROUP BY ss_customer_sk, salt
          ) salted
          GROUP BY ss_customer_sk
          ORDER BY tickets DESC, ss_customer_sk
          LIMIT 10

layouts:
  random:
    tables:
      store_sales: { buckets: 12 }
    expect:
      tickets-per-customer: { shuffle: true, spark: { maxOverMean: 1.1 } }

  hash:
    description: Hashed on the customer.
    tables:
      store_sales: { hash: [ss_customer_sk], buckets: 12 }
    expect:
      tickets-per-customer: { shuffle: false }

  salted:
    description: Hashed on the customer and a salt that cuts the hot customer, and NULL, into 256 parts.
    tables:
      store_sales:
        columns:
          salt: CASE WHEN ss_customer_sk = 1 OR ss_customer_sk IS NULL THEN (ss_ticket_number % 256)::INTEGER ELSE 0 END
        hash: [ss_customer_sk, salt]
        buckets: 12
    expect:
      tickets-per-customer: { maxOverMean: 1.3, cause: missing-column }
