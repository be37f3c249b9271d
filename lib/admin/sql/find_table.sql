-- Every spelling of one table must give one feed, or a file could load once for each.
WITH named AS (
    SELECT c.oid,
           coalesce(n.nspname, parts[cardinality(parts) - 1]::name, current_schema(), 'public') AS schema,
           coalesce(c.relname, parts[cardinality(parts)]::name) AS name
    FROM parse_ident($1) parts
    LEFT JOIN pg_class c ON c.oid = to_regclass($1)
    LEFT JOIN pg_namespace n ON n.oid = c.relnamespace
)
SELECT oid IS NOT NULL AS exists, format('%I.%I', schema, name) AS sql_name,
       concat_ws('.', nullif(schema, 'public'), name) AS feed_name,
       attname, atttypid = 'bigint'::regtype AND NOT atthasdef AND attidentity = '' AS plain_bigint
FROM named
LEFT JOIN pg_attribute ON attrelid = oid AND attnum > 0 AND NOT attisdropped
