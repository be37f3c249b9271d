SELECT * FROM {schema}.file_load_table WHERE file_id = $1 ORDER BY table_number
