-- The staged rows whose key has been written from a later line.
SELECT s.line FROM {rows} AS s
JOIN (SELECT {key: v$n}, max(line) AS line FROM pg_temp.pgchute_keys GROUP BY {key: v$n}) AS written
    USING ({key: v$n})
WHERE written.line > s.line
