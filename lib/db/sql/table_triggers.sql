-- The rules and triggers of table $1.
SELECT EXISTS (SELECT FROM pg_rewrite WHERE ev_class = (SELECT $1::oid) AND ev_type <> '1')
           AS has_rules,
       -- Those of partitions count too. Of an inheritance child, nothing is known.
       (c.relkind = 'r' AND c.relhassubclass) OR (c.relhastriggers OR c.relkind = 'p') AND EXISTS (
           WITH RECURSIVE part AS (
               SELECT (SELECT $1::oid) AS oid
               UNION ALL
               SELECT inhrelid FROM part JOIN pg_inherits ON inhparent = part.oid)
           SELECT FROM pg_trigger WHERE NOT tgisinternal AND tgrelid = ANY (ARRAY(TABLE part))
       ) AS has_user_triggers,
       -- Citus's own catalog may not be there to ask, but it gives each of its tables this trigger.
       EXISTS (SELECT FROM pg_trigger WHERE tgrelid = (SELECT $1::oid)
                  AND tgfoid = to_regproc('pg_catalog.citus_truncate_trigger')) AS is_distributed,
       has_table_privilege(c.oid, 'SELECT') AS may_read_all
FROM pg_class c WHERE c.oid = (SELECT $1::oid)
