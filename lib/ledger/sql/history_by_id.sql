SELECT * FROM matching ORDER BY id DESC LIMIT nullif($8::bigint, 0)
