DELETE FROM {table} AS t USING (
    SELECT {key: v$n} FROM {noted_rows} AS noted GROUP BY {key: v$n}
    HAVING max(line) FILTER (WHERE deletes) = max(line)
) AS s WHERE {same_key}
