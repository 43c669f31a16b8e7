tables:
  orders:
    rows: 1B
    size: 30GiB
    columns:
      order_id: { distinct: 1B }
      customer_id: { distinct: 50M }
      order_date: { distinct: 1000 }
      status: { distinct: 5, meanBytes: 8 }
  order_lines:
    rows: 4B
    size: 90GiB
    columns:
      order_id: { distinct: 1B }
      product_id: { distinct: 2M }
