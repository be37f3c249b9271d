-- Only a key's first line updates. Any other is inserted, for the unique index to refuse.
INSERT INTO {matched}
SELECT min(s.line) FROM {scope}, {table} AS t JOIN {noted_rows} AS s ON {same_key}
WHERE {in_scope} GROUP BY {key: s.v$n}
