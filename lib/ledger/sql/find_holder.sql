SELECT max(id) AS id FROM {schema}.file_load_status
WHERE archive_path = ($1::text[])[1] AND id <> $2 AND finished_at >= to_timestamp($3::bigint / 1e6)
