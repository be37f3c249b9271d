-- A query for a number that falls by one with each row of table $2 that a deletion from the tables
-- $1 takes along or changes.
SELECT format('SELECT count(*) %s AS rows FROM %s', string_agg(unchanged, ' '), $2::text) AS sql
FROM (
    SELECT format('+ count(*) FILTER (WHERE %s)', string_agg(format(
               '%I IS DISTINCT FROM %s', attname,
               CASE WHEN confdeltype = 'd' AND atthasdef THEN pg_get_expr(adbin, adrelid) ELSE 'NULL' END
           ), ' AND ')) AS unchanged
    FROM pg_constraint k
    JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
    LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
    WHERE conrelid = $2::text::regclass AND confrelid = ANY ($1::oid[]) AND confdeltype IN ('n', 'd')
    GROUP BY k.oid
) AS resetting
