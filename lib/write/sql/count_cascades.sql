-- The other tables that a deletion from the tables $1 could reach, and how many of their rows have
-- been deleted or updated, by a count that only this transaction moves.
SELECT DISTINCT conrelid::regclass::text AS name,
       pg_stat_get_xact_tuples_deleted(conrelid) + pg_stat_get_xact_tuples_updated(conrelid)
           AS changes
FROM pg_constraint
WHERE EXISTS (SELECT FROM pg_class WHERE oid = ANY ($1::oid[]) AND relhastriggers)
  AND confrelid = ANY ($1::oid[]) AND conrelid <> ALL ($1::oid[]) AND confdeltype NOT IN ('a', 'r')
ORDER BY name
