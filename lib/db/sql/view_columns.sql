-- Each column of view $1 takes after the column of the same name that the view reads.
SELECT beneath.has_default, beneath.identity, beneath.identity_always,
       beneath.generated
           -- A computed column of a view that PostgreSQL can otherwise update by itself.
           OR (bool_or(pg_column_is_updatable(v.attrelid, v.attnum, false)) OVER ()
               AND NOT pg_column_is_updatable(v.attrelid, v.attnum, true)) AS generated
FROM pg_attribute v, LATERAL (
    SELECT bool_or(a.atthasdef OR a.attidentity <> '') AS has_default,
           bool_or(a.attidentity <> '') AS identity,
           bool_or(a.attidentity = 'a') AS identity_always,
           bool_or(a.attgenerated <> '') AS generated
    FROM pg_rewrite r
    JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
    JOIN pg_attribute a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
    WHERE r.ev_class = v.attrelid AND a.attname = v.attname
) beneath
WHERE v.attrelid = to_regclass($1) AND v.attnum > 0
ORDER BY v.attnum
