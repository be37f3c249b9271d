-- For each column of table $1: what its domain, enum, extension's type or collation means.
SELECT t.oid AS type_oid, base.typmod,
       format_type(t.oid, CASE WHEN t.typcategory IN ('N', 'D', 'T') THEN base.typmod ELSE -1 END)
           AS cast_type,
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
       (SELECT NOT collisdeterministic FROM pg_collation WHERE oid = a.attcollation)
           AS loose_equality
FROM pg_attribute a
CROSS JOIN LATERAL (
    -- Down through domains to the base type.
    WITH RECURSIVE layer AS (
        SELECT oid, typbasetype, typtypmod, a.atttypmod AS typmod
        FROM pg_type WHERE oid = a.atttypid
        UNION ALL
        SELECT b.oid, b.typbasetype, b.typtypmod, layer.typtypmod
        FROM layer, LATERAL (SELECT * FROM pg_type WHERE oid = layer.typbasetype OFFSET 0) b
        WHERE layer.typbasetype <> 0
    )
    SELECT * FROM layer WHERE typbasetype = 0
) base
CROSS JOIN LATERAL (SELECT oid, typtype, typcategory FROM pg_type WHERE oid = base.oid OFFSET 0) t
WHERE a.attrelid = (SELECT $1::oid) AND a.attnum > 0 AND NOT a.attisdropped
ORDER BY a.attnum
