SELECT i_category, count(*) AS sale_lines
FROM store_sales s
JOIN item ON i_item_sk = s.ss_item_sk
WHERE s.ss_sold_date_sk BETWEEN 2452549 AND 2452640
  AND EXISTS (
    SELECT 1
    FROM store_sales other, item music
    WHERE other.ss_ticket_number = s.ss_ticket_number AND other.ss_item_sk = music.i_item_sk AND music.i_category = 'Music'
  )
GROUP BY i_category
