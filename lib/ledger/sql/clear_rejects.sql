DELETE FROM {schema}.rejected_row WHERE file_id = $1
