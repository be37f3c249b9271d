SELECT max(id) AS id FROM {schema}.file_load_status WHERE feed = $1 AND id > $2 AND status = 'loaded'
