-- Where the table has the staged keys. They are looked up at once, since there may be no index.
SELECT s.line, {place} AS place
FROM pg_temp.pgchute_replayed AS s {if_matched} JOIN {table} AS t ON {same_key}
