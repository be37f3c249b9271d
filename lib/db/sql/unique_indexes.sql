-- The unique indexes of table $1, also partial ones and those on expressions.
SELECT (SELECT string_agg(attname, chr(1)) FROM pg_attribute
        WHERE attrelid = indrelid AND (attnum = ANY (key.numbers) OR attnum IN (
            SELECT refobjsubid FROM pg_depend
            WHERE classid = 'pg_class'::regclass AND objid = indexrelid AND refobjid = indrelid))
       ) AS columns,
       (SELECT string_agg(attname, chr(1)) FROM pg_attribute
        WHERE attrelid = indrelid AND attnum = ANY (key.numbers)) AS whole_columns,
       key.values, key.names, coalesce(pg_get_expr(indpred, indrelid), 'true') AS predicate
FROM pg_index, LATERAL (
    SELECT array_agg(indkey[n - 1]) AS numbers, string_agg('u' || n, ', ') AS names,
           string_agg(pg_get_indexdef(indexrelid, n, false) || ' AS u' || n, ', ') AS values
    FROM generate_series(1, indnkeyatts) AS n
) AS key
WHERE indrelid = $1 AND indisunique AND indisvalid
