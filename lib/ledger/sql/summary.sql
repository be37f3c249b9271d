-- All feeds are counted in one pass, since their rows lie mixed on the same pages.
WITH recent AS MATERIALIZED (
    SELECT feed, status, count(*) AS files, sum(rows_loaded) AS rows_loaded,
           sum(rows_rejected) AS rows_rejected
    FROM {schema}.file_load_status
    WHERE feed = ANY ($1::text[]) AND finished_at >= to_timestamp($2::bigint / 1e6)
    GROUP BY feed, status
)
SELECT sum(files) FILTER (WHERE status = 'loaded') AS loaded,
       sum(files) FILTER (WHERE status = 'duplicate') AS duplicate,
       sum(files) FILTER (WHERE status = 'conflict') AS conflict,
       sum(files) FILTER (WHERE status = 'failed') AS failed,
       sum(files) FILTER (WHERE status = 'replaced') AS replaced,
       sum(files) FILTER (WHERE status = 'undone') AS undone,
       sum(rows_loaded) FILTER (WHERE status = 'loaded') AS rows_loaded,
       sum(rows_rejected) FILTER (WHERE status = 'loaded') AS rows_rejected,
       (SELECT (extract(epoch FROM finished_at) * 1000000)::bigint FROM {schema}.file_load_status
        WHERE feed = wanted.feed AND status IN ('loaded', 'replaced', 'undone')
          AND size_bytes IS DISTINCT FROM 0
        ORDER BY finished_at DESC LIMIT 1) AS last_load_usec
FROM unnest($1::text[]) WITH ORDINALITY AS wanted (feed, place)
LEFT JOIN recent ON recent.feed = wanted.feed
GROUP BY wanted.place, wanted.feed
ORDER BY wanted.place
