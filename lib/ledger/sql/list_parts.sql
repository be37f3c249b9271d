SELECT file_id, feed, file_name, sum(rows_loaded) AS rows_loaded FROM {schema}.file_load_part
WHERE sha256 IS NOT NULL GROUP BY file_id, feed, file_name ORDER BY file_id
