-- Why rows in separate transactions would not fare in the table $1 as they do in one, or NULL.
-- $2 is the status tables' schema, and $3 whether Citus has distributed the table.
WITH RECURSIVE tree (oid) AS (
    SELECT $1::oid
    UNION
    SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = tree.oid
)
SELECT CASE
    -- 4 is the bit for INSERT.
    WHEN EXISTS (SELECT FROM pg_trigger JOIN tree ON tgrelid = tree.oid
                 WHERE NOT tgisinternal AND tgtype & 4 <> 0 AND tgenabled <> 'D')
        THEN 'the table has a trigger, which would see only some of the rows'
    WHEN EXISTS (SELECT FROM pg_constraint JOIN tree ON conrelid = tree.oid
                 WHERE confrelid IN (SELECT oid FROM tree)
                    OR confrelid = to_regclass($2 || '.file_load_status'))
        THEN 'the table has a foreign key to itself or to the status table'
    -- The function may read a shard: see writer_prepare_commit.
    WHEN $3 AND EXISTS (
        SELECT FROM pg_attribute a
        LEFT JOIN pg_attrdef d ON d.adrelid = attrelid AND d.adnum = attnum AND attgenerated = ''
        JOIN pg_depend ON (classid, objid) IN (('pg_attrdef'::regclass, d.oid), ('pg_type'::regclass, atttypid))
        JOIN pg_proc p ON refclassid = 'pg_proc'::regclass AND p.oid = refobjid
        JOIN pg_language l ON l.oid = prolang AND lanname NOT IN ('c', 'internal')
        WHERE attrelid = $1)
        THEN 'the table is distributed, and a default calls a function of yours'
END AS obstacle
