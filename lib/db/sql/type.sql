-- Type $1 with the modifier $2: a row for each type that it is made of, or one row if there is none.
SELECT CASE WHEN t.typinput = 'array_in'::regproc THEN 'a' ELSE t.typtype END AS kind,
       format_type(t.oid, CASE WHEN t.typcategory IN ('N', 'D', 'T') THEN $2::int ELSE -1 END) AS name,
       t.typcategory = 'S' AS is_string,
       current_setting('server_version_num')::int >= 170000 AS has_infinity,
       current_setting('IntervalStyle') = 'sql_standard' AS sign_leads,
       CASE WHEN t.oid = 'money'::regtype THEN scale(0::money::numeric) ELSE $2::int END AS typmod,
       CASE WHEN t.typtype = 'e' THEN coalesce((
           SELECT string_agg(enumlabel, chr(1) ORDER BY enumsortorder)
           FROM pg_enum WHERE enumtypid = t.oid), '')
       END AS labels,
       part.oid AS part_oid, part.typmod AS part_typmod
FROM pg_type t
LEFT JOIN LATERAL (
    SELECT t.typbasetype, t.typtypmod, 0 WHERE t.typtype = 'd'
    UNION ALL
    SELECT t.typelem, $2::int, 0 WHERE t.typinput = 'array_in'::regproc
    UNION ALL
    SELECT rngsubtype, -1, 0 FROM pg_range WHERE rngtypid = t.oid
    UNION ALL
    SELECT rngtypid, -1, 0 FROM pg_range WHERE rngmultitypid = t.oid
    UNION ALL
    SELECT atttypid, atttypmod, attnum FROM pg_attribute
    WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped
) part (oid, typmod, place) ON true
WHERE t.oid = $1::oid
ORDER BY part.place
