DELETE FROM {table} AS t USING (
    SELECT {key: t.$column::$base AS v$n}
    FROM {scope}, {table} AS t LEFT JOIN {noted_rows} AS s ON {same_key}
    WHERE {in_scope} AND s.line IS NULL
) AS s WHERE {same_key}
