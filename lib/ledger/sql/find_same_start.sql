SELECT FROM {schema}.file_load_status
WHERE feed = $1 AND first_record_key = $3 AND continues_id IS NULL AND status = 'loaded'
  AND finished_at > (SELECT finished_at FROM {schema}.file_load_status WHERE id = $2)
ORDER BY finished_at LIMIT 1
