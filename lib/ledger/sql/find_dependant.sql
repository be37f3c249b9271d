SELECT max(id) AS id FROM {schema}.file_load_status
WHERE feed = $1 AND finished_at > timestamptz 'epoch' + $2::bigint * interval '1 microsecond'
  AND status = 'loaded' AND rows_duplicate > 0
