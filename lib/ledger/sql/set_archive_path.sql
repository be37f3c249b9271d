UPDATE {schema}.file_load_status
SET archive_path = ($2::text[])[1], archive_bytes = decode(($3::text[])[1], 'base64')
WHERE id = ($1::bigint[])[1]
