SELECT id FROM {schema}.file_load_status
WHERE feed = $1 AND status = 'failed' AND dismissed_at IS NOT NULL
