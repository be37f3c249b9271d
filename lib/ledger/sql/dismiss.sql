UPDATE {schema}.file_load_status
SET holds_feed = false, dismissed_at = now(), notes = concat_ws('; ', notes, 'dismissed')
WHERE id = $1 AND status = 'failed' AND dismissed_at IS NULL
