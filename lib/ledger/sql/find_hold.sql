SELECT id FROM {schema}.file_load_status
WHERE feed = $1 AND status = 'failed' AND holds_feed
ORDER BY finished_at LIMIT 1
