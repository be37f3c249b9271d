SELECT id, (extract(epoch FROM finished_at) * 1000000)::bigint AS finished_usec
FROM {schema}.file_load_status
WHERE feed = $1 AND status IN ('loaded', 'replaced', 'undone') AND mends_id IS NULL
ORDER BY finished_at DESC LIMIT 1
