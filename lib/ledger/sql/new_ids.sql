SELECT nextval(($1 || '.file_id')::regclass) AS id FROM generate_series(1, $2::int)
