SELECT {key: v$n}, count(*) AS n, max(line) FILTER (WHERE deletes) = max(line) AS deletes
FROM {rows} AS s GROUP BY {key: v$n}
