-- A subquery hides $1 from the planner, which would otherwise plan again for every call.
SELECT c.oid, c.relkind AS kind, c.relpersistence = 'p' AS logged,
       c.relhastriggers AS has_triggers, row_security_active(c.oid) AS row_security,
       (SELECT EXISTS (SELECT FROM pg_rewrite WHERE ev_class = to_regclass($1) AND ev_type <> '1'))
           AS has_rules,
       -- Those of partitions count too. Of an inheritance child, nothing is known.
       (c.relkind = 'r' AND c.relhassubclass) OR (c.relhastriggers OR c.relkind = 'p') AND EXISTS (
           WITH RECURSIVE part AS (
               SELECT to_regclass($1)::oid AS oid
               UNION ALL
               SELECT inhrelid FROM part JOIN pg_inherits ON inhparent = part.oid)
           SELECT FROM pg_trigger WHERE NOT tgisinternal AND tgrelid = ANY (ARRAY(TABLE part))
       ) AS has_user_triggers,
       -- Citus's own catalog may not be there to ask, but it gives each of its tables this trigger.
       c.relhastriggers AND EXISTS (
           SELECT FROM pg_trigger WHERE tgrelid = to_regclass($1)
              AND tgfoid = to_regproc('pg_catalog.citus_truncate_trigger')
       ) AS is_distributed,
       a.attname AS name, quote_ident(a.attname) AS quoted, t.oid AS type_oid, base.typmod,
       format_type(a.atttypid, a.atttypmod) AS type_name,
       format_type(t.oid, CASE WHEN t.typcategory IN ('N', 'D', 'T') THEN base.typmod ELSE -1 END)
           AS cast_type,
       t.typcategory = 'S' AS is_string,
       t.typcategory IN ('A', 'C', 'R', 'T') OR t.oid = 'money'::regtype AS needs_lookup,
       CASE WHEN t.typtype = 'e' THEN coalesce((
           SELECT string_agg(enumlabel, chr(1) ORDER BY enumsortorder)
           FROM pg_enum WHERE enumtypid = t.oid), '')
       END AS labels,
       -- Objects from 16384 on are not the server's own, and may be off the search path.
       coalesce(CASE WHEN t.oid >= 16384 THEN (
           SELECT format('OPERATOR(%s.%s)', o.oprnamespace::regnamespace, o.oprname)
           FROM pg_opclass k
           JOIN pg_amop m ON m.amopfamily = k.opcfamily AND m.amopstrategy = 3
                         AND m.amoplefttype = t.oid AND m.amoprighttype = t.oid
           JOIN pg_operator o ON o.oid = m.amopopr
           WHERE k.opcintype = t.oid AND k.opcdefault
             AND k.opcmethod = (SELECT oid FROM pg_am WHERE amname = 'btree'))
       END, '=') AS equals,
       -- 100 is the default collation.
       CASE WHEN a.attcollation > 100 THEN a.attcollation::regcollation::text END AS collation,
       CASE WHEN a.attcollation > 100 THEN
           (SELECT NOT collisdeterministic FROM pg_collation WHERE oid = a.attcollation)
       END AS loose_equality,
       a.attnotnull AS not_null, a.attidentity AS identity, a.attgenerated <> '' AS generated,
       a.atthasdef OR a.attidentity <> '' OR base.default_sql IS NOT NULL AS has_default,
       CASE WHEN a.atthasdef THEN (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef
                                   WHERE adrelid = c.oid AND adnum = a.attnum)
       ELSE base.default_sql END AS default_sql,
       array_position((SELECT conkey FROM pg_constraint
                       WHERE conrelid = (SELECT to_regclass($1)) AND contype = 'p'), a.attnum)
           AS primary_key_place
FROM pg_class c
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
CROSS JOIN LATERAL (
    -- Down through domains to the base type.
    WITH RECURSIVE layer AS (
        SELECT oid, typbasetype, typtypmod, a.atttypmod AS typmod,
               typdefault AS default_sql
        FROM pg_type WHERE oid = a.atttypid
        UNION ALL
        SELECT b.oid, b.typbasetype, b.typtypmod, layer.typtypmod, layer.default_sql
        FROM layer, LATERAL (SELECT * FROM pg_type WHERE oid = layer.typbasetype OFFSET 0) b
        WHERE layer.typbasetype <> 0
    )
    SELECT * FROM layer WHERE typbasetype = 0
) base
CROSS JOIN LATERAL (SELECT oid, typtype, typcategory FROM pg_type WHERE oid = base.oid OFFSET 0) t
WHERE c.oid = (SELECT to_regclass($1))
ORDER BY a.attnum
