-- An unlogged or foreign table among $1, its partitions and the tables beneath a view.
WITH RECURSIVE part AS (
    SELECT to_regclass($1)::oid AS oid
    UNION
    SELECT next.oid FROM part, LATERAL (
        SELECT inhrelid FROM pg_inherits WHERE inhparent = part.oid
        UNION ALL
        SELECT d.refobjid FROM pg_rewrite r
        JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
        WHERE r.ev_class = part.oid AND d.refclassid = 'pg_class'::regclass
    ) next (oid)
)
SELECT c.oid::regclass::text AS name, c.relkind = 'f' AS is_foreign
FROM part JOIN pg_class c USING (oid)
WHERE c.relkind = 'f' OR (c.relkind = 'r' AND c.relpersistence <> 'p')
LIMIT 1
