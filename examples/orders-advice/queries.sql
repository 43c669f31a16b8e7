-- name: daily-revenue
-- weight: 10
SELECT o.order_date, sum(l.amount)
FROM orders o JOIN order_lines l ON l.order_id = o.order_id
GROUP BY o.order_date;

-- name: orders-per-customer
-- weight: 2
SELECT customer_id, count(*) FROM orders GROUP BY customer_id;

-- name: orders-by-status
SELECT status, count(*) FROM orders GROUP BY status;
