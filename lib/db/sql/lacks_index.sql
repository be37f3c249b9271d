-- Whether table $1, which is not a view, has no index with the column $2.
SELECT relkind <> 'v' AND NOT EXISTS (
    SELECT FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey)
    WHERE indrelid = c.oid AND attname = $2
) AS answer
FROM pg_class c WHERE oid = $1
