SELECT line, column_name, reason, raw FROM {schema}.rejected_row
WHERE file_id = $1 ORDER BY line LIMIT nullif($2::bigint, 0)
