-- Claims table $1 and the tables beneath it, if it is a view, for this load. A load into a parent
-- meets one into its partition at the parent, which loads into other partitions can share.
WITH RECURSIVE own AS (
    SELECT $1::oid AS oid
    UNION
    SELECT d.refobjid FROM own
    JOIN pg_rewrite r ON r.ev_class = own.oid AND r.ev_type = '1'
    JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
    WHERE d.refclassid = 'pg_class'::regclass
), ancestor AS (
    SELECT inhparent AS oid FROM own JOIN pg_inherits ON inhrelid = own.oid
    UNION
    SELECT inhparent FROM ancestor JOIN pg_inherits ON inhrelid = ancestor.oid
)
SELECT bool_and(locked) AS locked FROM (
    SELECT pg_try_advisory_xact_lock(1885823848, oid::int) FROM own
    UNION ALL
    SELECT pg_try_advisory_xact_lock_shared(1885823848, oid::int) FROM ancestor
) AS attempt (locked)
