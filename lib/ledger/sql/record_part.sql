UPDATE {schema}.file_load_part SET sha256 = $3, rows_sent = $4, rows_loaded = $5
WHERE file_id = $1 AND part = $2
