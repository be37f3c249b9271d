-- A row if another transaction has written to table $1, or to a table beneath it.
WITH RECURSIVE beneath AS (
    SELECT $1::oid AS oid
    UNION
    SELECT child.oid FROM beneath, LATERAL (
        SELECT d.refobjid FROM pg_rewrite r
        JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
        WHERE r.ev_class = beneath.oid AND r.ev_type = '1' AND d.refclassid = 'pg_class'::regclass
        UNION ALL
        SELECT inhrelid FROM pg_inherits WHERE inhparent = beneath.oid
    ) AS child (oid)
)
SELECT FROM pg_locks
WHERE mode = 'RowExclusiveLock' AND granted AND pid IS DISTINCT FROM pg_backend_pid()
  AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
  AND relation IN (TABLE beneath)
LIMIT 1
