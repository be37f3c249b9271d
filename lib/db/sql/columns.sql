-- A subquery hides $1 from the planner, which would otherwise plan again for every call. Even once
-- is costly on a new connection, so what few tables have is left to queries of its own.
SELECT c.oid, c.relkind AS kind, c.relpersistence = 'p' AS logged,
       c.relhastriggers AS has_triggers, row_security_active(c.oid) AS row_security,
       c.relhastriggers OR c.relhasrules OR c.relhassubclass AS needs_table_triggers,
       -- Objects from 16384 on are not the server's own, and 100 is the default collation.
       a.atttypid >= 16384 OR t.typtype = 'd' OR a.attcollation > 100 AS needs_column_types,
       a.attname AS name, quote_ident(a.attname) AS quoted, a.atttypid AS type_oid,
       a.atttypmod AS typmod, format_type(a.atttypid, a.atttypmod) AS type_name,
       format_type(a.atttypid,
                   CASE WHEN t.typcategory IN ('N', 'D', 'T') THEN a.atttypmod ELSE -1 END)
           AS cast_type,
       -- A domain has the category of its base type.
       t.typcategory = 'S' AS is_string,
       t.typcategory IN ('A', 'C', 'R', 'T') OR t.oid = 'money'::regtype AS needs_lookup,
       CASE WHEN a.attcollation > 100 THEN a.attcollation::regcollation::text END AS collation,
       a.attnotnull AS not_null, a.attidentity AS identity, a.attgenerated <> '' AS generated,
       a.atthasdef OR a.attidentity <> '' OR t.typdefault IS NOT NULL AS has_default,
       CASE WHEN a.atthasdef THEN (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef
                                   WHERE adrelid = c.oid AND adnum = a.attnum)
       ELSE t.typdefault END AS default_sql,
       array_position((SELECT conkey FROM pg_constraint
                       WHERE conrelid = (SELECT to_regclass($1)) AND contype = 'p'), a.attnum)
           AS primary_key_place
FROM pg_class c
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
CROSS JOIN LATERAL (
    SELECT oid, typtype, typcategory, typdefault FROM pg_type WHERE oid = a.atttypid OFFSET 0) t
WHERE c.oid = (SELECT to_regclass($1))
ORDER BY a.attnum
