-- The keys whose last row does not delete.
SELECT count(*) FROM (
    SELECT FROM pg_temp.pgchute_keys GROUP BY {key: v$n}
    HAVING max(line) FILTER (WHERE NOT deletes) = max(line)
) AS keys
