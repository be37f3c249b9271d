DELETE FROM {schema}.file_load_part WHERE file_id = $1
