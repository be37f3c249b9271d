-- Why rows in separate transactions would not fare in the table $1 as they do in one, or NULL.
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
END AS obstacle
