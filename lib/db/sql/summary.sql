SELECT recent.*, (
    SELECT (extract(epoch FROM finished_at) * 1000000)::bigint FROM {schema}.file_load_status
    WHERE feed = wanted.feed AND status IN ('loaded', 'replaced', 'undone')
    ORDER BY finished_at DESC LIMIT 1
) AS last_load_usec
FROM unnest($1::text[]) WITH ORDINALITY AS wanted (feed, place), LATERAL (
    SELECT count(*) FILTER (WHERE status = 'loaded') AS loaded,
           count(*) FILTER (WHERE status = 'duplicate') AS duplicate,
           count(*) FILTER (WHERE status = 'conflict') AS conflict,
           count(*) FILTER (WHERE status = 'failed') AS failed,
           count(*) FILTER (WHERE status = 'replaced') AS replaced,
           count(*) FILTER (WHERE status = 'undone') AS undone,
           sum(rows_loaded) FILTER (WHERE status = 'loaded') AS rows_loaded,
           sum(rows_rejected) FILTER (WHERE status = 'loaded') AS rows_rejected
    FROM {schema}.file_load_status
    WHERE feed = wanted.feed AND finished_at >= to_timestamp($2::bigint / 1e6)
) recent
ORDER BY wanted.place
