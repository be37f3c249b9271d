SELECT replace(name_key::text, '-', '') AS name_key, content_key
FROM {schema}.file_load_status WHERE id = $1
