CREATE TABLE orders (
  order_id BIGINT,
  customer_id BIGINT,
  order_date DATE,
  status VARCHAR(16)
)
DUPLICATE KEY (order_id)
DISTRIBUTED BY HASH (customer_id) BUCKETS 24;

CREATE TABLE order_lines (
  order_id BIGINT,
  product_id BIGINT,
  amount DECIMAL(12, 2)
)
DUPLICATE KEY (order_id)
DISTRIBUTED BY RANDOM BUCKETS 24;
