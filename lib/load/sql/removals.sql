-- A mark for each table that holds rows of the tables $1, which changes when this transaction
-- deletes from it or truncates it. A view could be of any table. `kept` is whether every mark of $2
-- is still there, and is false if the server does not count.
WITH RECURSIVE holders (oid) AS (
    SELECT c.oid FROM pg_class c
    WHERE c.oid = ANY ($1::oid[])
       OR (c.relkind = 'r' AND c.relpersistence = 'p' AND c.oid >= 16384
           AND EXISTS (SELECT FROM pg_class WHERE oid = ANY ($1::oid[]) AND relkind = 'v'))
    UNION
    SELECT inhrelid FROM pg_inherits JOIN holders ON inhparent = holders.oid
), found (marks) AS (
    SELECT array_agg(concat_ws(' ', oid, pg_relation_filenode(oid),
                               pg_stat_get_xact_tuples_deleted(oid)))
    FROM holders
)
SELECT marks, marks @> $2::text[] AND current_setting('track_counts')::boolean AS kept FROM found
