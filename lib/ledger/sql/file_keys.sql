SELECT file_name, encode(name_bytes, 'base64') AS name_bytes, content_key
FROM {schema}.file_load_status WHERE id = $1 AND name_key IS NOT NULL
