UPDATE {schema}.file_load_status SET former_path = NULL WHERE id = $1
