WITH tables AS (DELETE FROM {schema}.file_load_table WHERE file_id = $1)
DELETE FROM {schema}.rejected_row WHERE file_id = $1
