# What the plan reader found in EXPLAIN VERBOSE, for each statement and layout. A BE has 8 cores unless stated.
# Each shuffle or broadcast is given by the operator that receives it, its kind, and the tables beneath it.

tables:
  sales: {rows: 1000000000, distinct: {item: 1000000, ticket: 100000000, buyer: 50000000, day: 1200, store: 100, paid: 10000}}
  backs: {rows: 400000000, distinct: {item: 1000000, ticket: 100000000, buyer: 50000000, day: 1200, store: 100, paid: 10000}}
  visits: {rows: 60000000, distinct: {buyer: 20000000, store: 100}}
  buyers: {rows: 50000000, distinct: {buyer: 50000000, code: 50000000, age: 80}, types: {code: VARCHAR(16)}}
  items: {rows: 1000000, distinct: {item: 1000000, brand: 500}}
  stores: {rows: 100, distinct: {store: 100, city: 20}}
  buyers_2m: {rows: 2000000, distinct: {buyer: 2000000, age: 80}}
  buyers_5m: {rows: 5000000, distinct: {buyer: 5000000, age: 80}}
  buyers_10m: {rows: 10000000, distinct: {buyer: 10000000, age: 80}}
  buyers_20m: {rows: 20000000, distinct: {buyer: 20000000, age: 80}}
  buyers_29m: {rows: 29000000, distinct: {buyer: 29000000, age: 80}}
  buyers_31m: {rows: 31000000, distinct: {buyer: 31000000, age: 80}}
  cards: {rows: 200000000, distinct: {buyer: 50000000, code: 50000000}, types: {buyer: INT, code: VARCHAR(32)}}
statements:
  SELECT s.paid, b.paid FROM sales s JOIN backs b ON s.item = b.item AND s.ticket = b.ticket:
    random: [join shuffle backs, join shuffle sales]
    sales(ticket): [join shuffle backs]
    backs(ticket): [join shuffle sales]
    sales(ticket); backs(ticket): [join shuffle backs]
    sales(ticket) grouped; backs(ticket) grouped: []
    sales(item,ticket) grouped; backs(item,ticket) grouped: []
    sales(item,ticket) grouped; backs(ticket,item) grouped: [join shuffle backs]
    sales(item) grouped; backs(ticket) grouped: [join shuffle backs]
    sales(ticket,day) grouped; backs(ticket,day) grouped: [join shuffle backs, join shuffle sales]
    sales(ticket) 48; backs(ticket) 24: [join shuffle backs]
    sales(ticket) partitioned; backs(ticket) partitioned: [join shuffle backs, join shuffle sales]
    sales(ticket) grouped partitioned; backs(ticket) grouped partitioned: []
    sales(ticket) partitioned; backs(ticket): [join shuffle sales]
    sales(ticket) grouped partitioned: [join shuffle backs]
    sales(ticket); backs() partitioned: [join shuffle backs]
    sales(ticket) 9: [join shuffle backs, join shuffle sales]
    sales(ticket) 10: [join shuffle backs]
    sales(ticket); backs() 9: [join shuffle backs, join shuffle sales]
    sales(ticket); backs() 10: [join shuffle backs]
    sales(ticket); backs(ticket) 9: [join shuffle backs, join shuffle sales]
    sales(ticket) 3 grouped; backs(ticket) 3 grouped: []
    sales(ticket) 3 grouped partitioned: [join shuffle backs]
    sales(ticket); backs() 3 partitioned: [join shuffle backs]
    backs(ticket) 9: [join shuffle backs, join shuffle sales]
    sales(ticket) 38; on 32 cores: [join shuffle backs, join shuffle sales]
    sales(ticket) 39; on 32 cores: [join shuffle backs]
    sales(ticket) 7; on 5 cores: [join shuffle backs, join shuffle sales]
    sales(ticket) 8; on 5 cores: [join shuffle backs]
    sales(ticket) 153; backs() 160; on 192 cores: [join shuffle backs, join shuffle sales]
    sales(ticket) 154; backs() 160; on 192 cores: [join shuffle backs]
  SELECT s.paid, b.paid FROM sales s JOIN backs b ON s.item = b.item AND s.ticket = b.ticket WHERE s.day < 100:
    sales(ticket) partitioned: [join shuffle backs]
    sales(ticket) 3 grouped partitioned: [join shuffle backs, join shuffle sales]
  SELECT s.paid, b.paid FROM sales s JOIN backs b ON s.item = b.item AND s.ticket = b.ticket WHERE s.day < 600:
    sales(ticket) partitioned: [join shuffle backs, join shuffle sales]
    sales(ticket) 3 grouped partitioned: [join shuffle backs]
  SELECT s.paid, b.paid FROM sales s LEFT JOIN backs b ON s.item = b.item AND s.ticket = b.ticket:
    random: [join shuffle backs, join shuffle sales]
    sales(ticket): [join shuffle backs]
    backs(ticket): [join shuffle sales]
    sales(ticket); backs(ticket): [join shuffle backs]
    sales(ticket) grouped; backs(ticket) grouped: []
    sales(ticket) 9: [join shuffle backs, join shuffle sales]
  SELECT s.paid, b.paid FROM sales s RIGHT JOIN backs b ON s.item = b.item AND s.ticket = b.ticket:
    random: [join shuffle backs, join shuffle sales]
    sales(ticket): [join shuffle backs]
    backs(ticket): [join shuffle sales]
    sales(ticket); backs(ticket): [join shuffle backs]
    sales(ticket) grouped; backs(ticket) grouped: []
    sales(ticket) 9: [join shuffle backs, join shuffle sales]
  SELECT s.paid, b.paid FROM sales s FULL JOIN backs b ON s.item = b.item AND s.ticket = b.ticket:
    random: [join shuffle backs, join shuffle sales]
    sales(ticket): [join shuffle backs]
    backs(ticket): [join shuffle sales]
    sales(ticket); backs(ticket): [join shuffle backs]
    sales(ticket) grouped; backs(ticket) grouped: []
    sales(ticket) 9: [join shuffle backs, join shuffle sales]
  SELECT s.paid FROM sales s WHERE EXISTS (SELECT 1 FROM backs b WHERE b.ticket = s.ticket):
    random: [join shuffle backs, join shuffle sales]
    sales(ticket): [join shuffle backs]
    backs(ticket): [join shuffle sales]
    sales(ticket); backs(ticket): [join shuffle backs]
    sales(ticket) grouped; backs(ticket) grouped: []
  SELECT b.paid FROM backs b WHERE EXISTS (SELECT 1 FROM sales s WHERE b.ticket = s.ticket):
    sales(ticket): [join shuffle backs]
    backs(ticket): [join shuffle sales]
    sales(ticket); backs(ticket): [join shuffle sales]
  SELECT s.paid FROM sales s WHERE NOT EXISTS (SELECT 1 FROM backs b WHERE b.ticket = s.ticket):
    random: [join shuffle backs, join shuffle sales]
    sales(ticket): [join shuffle backs]
    backs(ticket): [join shuffle sales]
    sales(ticket); backs(ticket): [join shuffle backs]
    sales(ticket) grouped; backs(ticket) grouped: []
  SELECT b.paid FROM backs b WHERE NOT EXISTS (SELECT 1 FROM sales s WHERE b.ticket = s.ticket):
    sales(ticket): [join shuffle backs]
    backs(ticket): [join shuffle sales]
    sales(ticket); backs(ticket): [join shuffle sales]
  SELECT paid FROM sales WHERE ticket NOT IN (SELECT ticket FROM backs):
    random: [join broadcast backs]
    sales(ticket) grouped; backs(ticket) grouped: [join broadcast backs]
  SELECT s.paid, b.paid FROM sales s JOIN backs b ON s.ticket <=> b.ticket:
    random: [join shuffle backs, join shuffle sales]
    sales(ticket) grouped; backs(ticket) grouped: []
  SELECT s.paid, b.paid FROM sales s JOIN backs b ON s.ticket = b.ticket + 1:
    sales(ticket): [join shuffle backs]
    sales(ticket) grouped; backs(ticket) grouped: [join shuffle backs]
  SELECT s.paid, b.paid FROM sales s JOIN backs b ON s.ticket = b.ticket AND s.day = b.day + 1:
    sales(ticket) grouped; backs(ticket) grouped: []
  SELECT a.paid, b.paid FROM sales a JOIN sales b ON a.ticket = b.ticket WHERE b.store < 50:
    random: [join shuffle sales, join shuffle sales]
    sales(ticket): []
    sales(ticket) 3: []
    sales(ticket) partitioned: [join shuffle sales, join shuffle sales]
    sales(ticket) grouped partitioned: []
  SELECT s.paid, c.code FROM sales s JOIN cards c ON s.buyer = c.buyer:
    random: [join shuffle cards, join shuffle sales]
    sales(buyer): [join shuffle cards]
    cards(buyer): [join shuffle cards, join shuffle sales]
    sales(buyer); cards(buyer): [join shuffle cards]
  SELECT b.age, c.buyer FROM cards c JOIN buyers b ON b.code = c.code:
    random: [join shuffle buyers, join shuffle cards]
    cards(code): [join shuffle buyers]
    cards(code); buyers(code): [join shuffle buyers]
  SELECT s.paid, b.age FROM sales s JOIN buyers b ON CAST(s.buyer AS VARCHAR) = b.code:
    sales(buyer): [join shuffle buyers, join shuffle sales]
    buyers(code): [join shuffle sales]
  SELECT s.paid, b.age FROM sales s JOIN buyers_29m b ON s.buyer = b.buyer:
    random: [join broadcast buyers_29m]
    sales(buyer): [join shuffle buyers_29m]
    sales(buyer) 9: [join broadcast buyers_29m]
    buyers_29m(buyer): [join broadcast buyers_29m]
  SELECT s.paid, b.age FROM sales s JOIN buyers_31m b ON s.buyer = b.buyer:
    random: [join shuffle buyers_31m, join shuffle sales]
    sales(buyer): [join shuffle buyers_31m]
    sales(buyer) 9: [join shuffle buyers_31m, join shuffle sales]
    buyers_31m(buyer): [join shuffle sales]
  SELECT v.store, b.age FROM visits v JOIN buyers_2m b ON v.buyer = b.buyer:
    random; on 2 cores: [join broadcast buyers_2m]
    random: [join broadcast buyers_2m]
    random; on 64 cores: [join broadcast buyers_2m]
  SELECT v.store, b.age FROM visits v JOIN buyers_5m b ON v.buyer = b.buyer:
    random; on 2 cores: [join broadcast buyers_5m]
    random: [join broadcast buyers_5m]
    random; on 64 cores: [join shuffle buyers_5m, join shuffle visits]
    visits(buyer): [join shuffle buyers_5m]
    visits(buyer) 9: [join broadcast buyers_5m]
    visits(buyer); buyers_5m() 3: [join broadcast buyers_5m]
    buyers_5m(buyer): [join broadcast buyers_5m]
    visits(buyer) grouped; buyers_5m(buyer) grouped: []
  SELECT v.store, b.age FROM visits v JOIN buyers_10m b ON v.buyer = b.buyer:
    random; on 2 cores: [join broadcast buyers_10m]
    random: [join broadcast buyers_10m]
    random; on 64 cores: [join shuffle buyers_10m, join shuffle visits]
  SELECT v.store, b.age FROM visits v JOIN buyers_20m b ON v.buyer = b.buyer:
    random; on 2 cores: [join broadcast buyers_20m]
    random: [join shuffle buyers_20m, join shuffle visits]
    random; on 64 cores: [join shuffle buyers_20m, join shuffle visits]
  SELECT store FROM visits WHERE buyer IN (SELECT buyer FROM buyers_10m):
    random: [join broadcast buyers_10m]
    random; on 64 cores: [join broadcast buyers_10m]
  SELECT store FROM visits WHERE buyer IN (SELECT buyer FROM buyers_20m):
    random: [join broadcast buyers_20m]
    random; on 64 cores: [join broadcast buyers_20m]
  SELECT s.paid, b.age FROM sales s JOIN buyers b ON s.buyer = b.buyer WHERE b.age < 20:
    random: [join broadcast buyers]
    sales(buyer): [join shuffle buyers]
  SELECT v.store, b.age FROM visits v JOIN buyers b ON v.buyer = b.buyer WHERE b.age < 4:
    random: [join broadcast buyers]
    visits(buyer): [join shuffle buyers]
  SELECT s.paid, i.brand FROM sales s JOIN items i ON s.item = i.item:
    random: [join broadcast items]
    sales(item): [join shuffle items]
    sales(item); items(item) 3: [join broadcast items]
    sales(item) grouped; items(item) grouped: []
  SELECT s.paid, t.city FROM sales s JOIN stores t ON s.store = t.store:
    random: [join broadcast stores]
    sales(store): [join shuffle stores]
  SELECT s.paid, i.brand FROM sales s LEFT JOIN items i ON s.item = i.item:
    random: [join broadcast items]
    sales(item): [join shuffle items]
  SELECT s.paid, i.brand FROM sales s RIGHT JOIN items i ON s.item = i.item:
    random: [join shuffle items, join shuffle sales]
    sales(item): [join shuffle items]
  SELECT s.paid, i.brand FROM sales s FULL JOIN items i ON s.item = i.item:
    random: [join shuffle items, join shuffle sales]
    sales(item): [join shuffle items]
  SELECT brand FROM items WHERE item IN (SELECT item FROM sales):
    random: [join shuffle items, join shuffle sales]
    sales(item): [join shuffle items]
  SELECT s.paid, t.city FROM sales s JOIN stores t ON s.store < t.store:
    random: [join broadcast stores]
    sales(store): [join broadcast stores]
  SELECT ticket, sum(paid) FROM sales GROUP BY ticket:
    random: [aggregate shuffle sales]
    sales(ticket): []
    sales(item): [aggregate shuffle sales]
    sales(ticket,item): [aggregate shuffle sales]
    sales(ticket) 3: []
    sales(ticket) partitioned: [aggregate shuffle sales]
    sales(ticket) grouped partitioned: []
    sales(item) 1: [aggregate shuffle sales]
    sales() 1: [aggregate shuffle sales]
  SELECT ticket, sum(paid) FROM sales WHERE day < 100 GROUP BY ticket:
    sales(ticket) partitioned: []
  SELECT item, ticket, sum(paid) FROM sales GROUP BY item, ticket:
    sales(ticket): []
    sales(ticket,item): []
    sales(buyer): [aggregate shuffle sales]
  SELECT ticket, sum(paid) FROM sales WHERE item = 7 GROUP BY ticket:
    sales(item): [aggregate shuffle sales]
    sales(item,ticket): [aggregate shuffle sales]
  SELECT ticket + 1, sum(paid) FROM sales GROUP BY ticket + 1:
    random: [aggregate shuffle sales]
    sales(ticket): [aggregate shuffle sales]
  SELECT DISTINCT ticket FROM sales:
    random: [aggregate shuffle sales]
    sales(ticket): []
    sales(item): [aggregate shuffle sales]
  SELECT count(DISTINCT ticket) FROM sales:
    random: [aggregate shuffle sales]
    sales(ticket): []
    sales(item): [aggregate shuffle sales]
  SELECT ticket, count(DISTINCT item) FROM sales GROUP BY ticket:
    random: [aggregate shuffle sales]
    sales(ticket): []
    sales(item): [aggregate shuffle sales]
  SELECT store, count(DISTINCT ticket) FROM sales GROUP BY store:
    random: [aggregate shuffle sales, aggregate shuffle sales]
    sales(ticket): [aggregate shuffle sales]
    sales(item): [aggregate shuffle sales, aggregate shuffle sales]
  SELECT store, count(DISTINCT item) FROM sales GROUP BY store:
    random: [aggregate shuffle sales, aggregate shuffle sales]
    sales(ticket): [aggregate shuffle sales, aggregate shuffle sales]
    sales(item): [aggregate shuffle sales]
  SELECT ticket, count(DISTINCT item), count(DISTINCT day) FROM sales GROUP BY ticket:
    random: [aggregate shuffle sales, aggregate shuffle sales]
    sales(ticket): [aggregate shuffle sales, aggregate shuffle sales]
    sales(item): [aggregate shuffle sales, aggregate shuffle sales]
  SELECT item, count(DISTINCT store), count(DISTINCT day) FROM sales GROUP BY item:
    random: [aggregate shuffle sales]
    sales(ticket): [aggregate shuffle sales]
    sales(item): []
  SELECT count(DISTINCT ticket), count(DISTINCT item) FROM sales:
    random: [aggregate shuffle sales, aggregate shuffle sales, join broadcast sales]
    sales(ticket): [aggregate shuffle sales, aggregate shuffle sales, join broadcast sales]
    sales(item): [aggregate shuffle sales, aggregate shuffle sales, join broadcast sales]
  SELECT ticket, item, sum(paid) FROM sales GROUP BY ROLLUP (ticket, item):
    random: [aggregate shuffle sales]
    sales(ticket): [aggregate shuffle sales]
    sales(item): [aggregate shuffle sales]
  SELECT ticket, item, sum(paid) FROM sales GROUP BY GROUPING SETS ((ticket, item), (ticket)):
    random: [aggregate shuffle sales]
    sales(ticket): []
    sales(item): [aggregate shuffle sales]
  SELECT paid, sum(paid) OVER (PARTITION BY ticket) FROM sales:
    random: [window shuffle sales]
    sales(ticket): []
    sales(item): [window shuffle sales]
    sales(ticket) partitioned: [window shuffle sales]
    sales(item) 1: [window shuffle sales]
  SELECT paid, rank() OVER (PARTITION BY ticket, day ORDER BY paid) FROM sales:
    random: [window shuffle sales]
    sales(ticket): []
    sales(item): [window shuffle sales]
  SELECT paid FROM (SELECT paid, row_number() OVER (PARTITION BY ticket ORDER BY day) AS n FROM sales) t WHERE n <= 1:
    random: [window shuffle sales]
    sales(ticket): []
    sales(item): [window shuffle sales]
  SELECT ticket, max(total) FROM (SELECT ticket, item, sum(paid) AS total FROM sales GROUP BY ticket, item) t GROUP BY ticket HAVING count(*) > 1:
    random: [aggregate shuffle sales]
    sales(ticket): []
    sales(item): [aggregate shuffle sales]
  SELECT sum(paid) FROM sales:
    random: []
  SELECT ticket, sum(paid) FROM (SELECT ticket, paid FROM sales UNION ALL SELECT ticket, paid FROM backs) u GROUP BY ticket:
    random: [aggregate shuffle backs sales]
    sales(ticket): [aggregate shuffle backs sales]
    backs(ticket): [aggregate shuffle backs sales]
    sales(ticket); backs(ticket): [aggregate shuffle backs sales]
    sales(ticket) grouped; backs(ticket) grouped: [aggregate shuffle backs sales]
  SELECT ticket FROM sales UNION SELECT ticket FROM backs:
    random: [aggregate shuffle backs sales]
    sales(ticket): [aggregate shuffle backs sales]
    sales(ticket) grouped; backs(ticket) grouped: [aggregate shuffle backs sales]
  SELECT ticket FROM sales INTERSECT SELECT ticket FROM backs:
    random: [aggregate shuffle backs, aggregate shuffle sales]
    sales(ticket): [aggregate shuffle backs, join shuffle backs]
    sales(ticket) grouped; backs(ticket) grouped: [join shuffle backs]
  SELECT ticket FROM sales EXCEPT SELECT ticket FROM backs:
    random: [join shuffle backs, join shuffle sales]
    sales(ticket): [join shuffle backs]
    sales(ticket) grouped; backs(ticket) grouped: [join shuffle backs]
  SELECT s.ticket, sum(b.paid), max(s.paid) FROM sales s JOIN backs b ON s.ticket = b.ticket GROUP BY s.ticket:
    random: [join shuffle backs, join shuffle sales]
    sales(ticket): [join shuffle backs]
    backs(ticket): [join shuffle sales]
    sales(ticket); backs(ticket): [join shuffle backs]
    sales(ticket) grouped; backs(ticket) grouped: []
    sales(ticket) 9: [join shuffle backs, join shuffle sales]
  SELECT b.ticket, sum(b.paid), max(s.paid) FROM sales s LEFT JOIN backs b ON s.ticket = b.ticket GROUP BY b.ticket:
    random: [aggregate shuffle backs sales, join shuffle backs, join shuffle sales]
    sales(ticket) grouped; backs(ticket) grouped: [aggregate shuffle backs sales]
  SELECT s.ticket, sum(b.paid), max(s.paid) FROM sales s FULL JOIN backs b ON s.ticket = b.ticket GROUP BY s.ticket:
    random: [aggregate shuffle backs sales, join shuffle backs, join shuffle sales]
    sales(ticket) grouped; backs(ticket) grouped: [aggregate shuffle backs sales]
  SELECT s.ticket, max(t.city) FROM sales s JOIN stores t ON s.store = t.store GROUP BY s.ticket:
    random: [aggregate shuffle sales stores, join broadcast stores]
    sales(ticket): [join broadcast stores]
    sales(item): [aggregate shuffle sales stores, join broadcast stores]
  SELECT s.paid, b.total FROM sales s JOIN (SELECT ticket, sum(paid) AS total FROM backs GROUP BY ticket) b ON s.ticket = b.ticket:
    random: [aggregate shuffle backs, join shuffle sales]
    sales(ticket): [aggregate shuffle backs, join shuffle backs]
    backs(ticket): [join shuffle sales]
    sales(ticket); backs(ticket): [join shuffle backs]
    sales(ticket) grouped; backs(ticket) grouped: []
    sales(ticket); backs(ticket) 9: [join shuffle backs]
    sales() 9: [aggregate shuffle backs, join shuffle sales]
    sales(ticket) 9: [aggregate shuffle backs, join shuffle sales]
  SELECT s.total, b.total FROM (SELECT ticket, sum(paid) AS total FROM sales GROUP BY ticket) s JOIN (SELECT ticket, sum(paid) AS total FROM backs GROUP BY ticket) b ON s.ticket = b.ticket:
    random: [aggregate shuffle backs, aggregate shuffle sales]
    sales(ticket): [aggregate shuffle backs, join shuffle sales]
    backs(ticket): [aggregate shuffle sales, join shuffle backs]
    sales(ticket); backs(ticket): [join shuffle backs]
    sales(ticket) grouped; backs(ticket) grouped: []
    sales(ticket) 9; backs(ticket) 9: [join shuffle backs]
  SELECT s.paid, b.paid, t.city FROM sales s JOIN stores t ON s.store = t.store JOIN backs b ON s.ticket = b.ticket AND s.item = b.item:
    random: [join broadcast stores, join shuffle backs, join shuffle sales stores]
    sales(ticket): [join broadcast stores, join shuffle backs]
    sales(ticket) 9: [join broadcast stores, join shuffle backs]
    sales(ticket) grouped; backs(ticket) grouped: [join broadcast stores]
  SELECT s.paid, b.paid, y.age FROM sales s LEFT JOIN backs b ON s.buyer = b.buyer AND s.ticket = b.ticket LEFT JOIN buyers y ON s.buyer = y.buyer:
    random: [join shuffle backs, join shuffle buyers, join shuffle sales]
    sales(buyer): [join shuffle backs, join shuffle buyers]
    sales(ticket): [join shuffle backs, join shuffle buyers, join shuffle sales]
    sales(buyer) grouped; backs(buyer) grouped; buyers(buyer) grouped: []
  WITH t AS (SELECT ticket, sum(paid) AS total FROM sales GROUP BY ticket) SELECT a.total, b.total FROM t a JOIN t b ON a.ticket = b.ticket WHERE a.total > 5:
    random: [aggregate shuffle sales, join shuffle sales, join shuffle sales]
    sales(ticket): [join shuffle sales, join shuffle sales]
  SELECT a.paid, b.paid FROM sales a JOIN sales b ON a.ticket = b.ticket:
    random: [join shuffle sales, join shuffle sales]
    sales(ticket): []
  SELECT store, count(DISTINCT ticket) FROM backs GROUP BY store:
    random: [aggregate shuffle backs]
    backs(ticket): [aggregate shuffle backs]
    backs(store): []
  SELECT day, count(DISTINCT item) FROM sales GROUP BY day:
    random: [aggregate shuffle sales]
    sales(item): [aggregate shuffle sales]
  SELECT store, count(DISTINCT item), count(DISTINCT ticket) FROM sales GROUP BY store:
    random: [aggregate shuffle sales]
    sales(store): []
    sales(ticket): [aggregate shuffle sales]
  SELECT item FROM sales EXCEPT SELECT item FROM items:
    random: [join shuffle items, join shuffle sales]
  SELECT paid FROM sales WHERE item NOT IN (SELECT item FROM items):
    sales(item): [join broadcast items]
  SELECT s.buyer, max(c.code) FROM sales s JOIN cards c ON s.buyer = c.buyer GROUP BY s.buyer:
    sales(buyer): [join shuffle cards]
    sales(buyer); cards() 9: [join shuffle cards, join shuffle sales]
