-- The unique keys of table $1, or of the one table beneath that view. References are numbered as in
-- constraints.h. A subquery hides $1 from the planner, which would otherwise plan for every call.
SELECT key.columns,
       c.oid = $1 AND i.indimmediate AND key.is_plain AND NOT (c.relkind = 'r' AND c.relhassubclass)
           AS arbitrates,
       reference.from_others, reference.from_itself
FROM pg_class c
JOIN pg_index i ON i.indrelid = c.oid
CROSS JOIN LATERAL (
    SELECT string_agg(a.attname, chr(1)) AS columns,
           bool_and(o.opcdefault AND k.collation_oid = a.attcollation) AS is_plain
    FROM unnest(i.indkey::int2[], i.indclass::oid[], i.indcollation::oid[])
        AS k (number, class_oid, collation_oid)
    JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = k.number
    JOIN pg_opclass o ON o.oid = k.class_oid
) AS key
CROSS JOIN LATERAL (
    SELECT max(severity) FILTER (WHERE NOT is_own) AS from_others,
           max(severity) FILTER (WHERE is_own) AS from_itself
    FROM (
        SELECT CASE WHEN confdeltype IN ('a', 'r') THEN 1 ELSE 2 END AS severity,
               c.oid IN (conrelid, pg_partition_root(conrelid)) IS TRUE AS is_own
        FROM pg_constraint
        WHERE (c.relhastriggers OR c.relkind = 'p') AND contype = 'f'
          AND (conindid = i.indexrelid
               OR c.relkind = 'p' AND i.indexrelid IN (SELECT pg_partition_ancestors(conindid)))
    ) AS foreign_key
) AS reference
WHERE c.oid = (
        SELECT CASE WHEN count(DISTINCT d.refobjid) = 1 THEN min(d.refobjid) ELSE $1::oid END
        FROM pg_rewrite r JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
        WHERE r.ev_class = $1 AND r.ev_type = '1' AND d.refclassid = 'pg_class'::regclass
          AND d.refobjid <> $1)
  AND i.indisunique AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL
ORDER BY reference.from_others DESC NULLS LAST, i.indisprimary DESC, i.indexrelid
