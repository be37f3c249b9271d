-- Table $1 with its partitions or, if it is a view, the tables that it reads.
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
SELECT array_agg(oid) AS oids FROM beneath
