-- For each staged row, the one before it with its key.
SELECT line, lag(line, 1, line) OVER (PARTITION BY {key: v$n} ORDER BY line) AS needs FROM {rows} AS s
