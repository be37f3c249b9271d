-- The constraints of table $1 whose answer for a row can be had before the row is written. Any about
-- which there is the least doubt is left out, for the server to check.
WITH target AS (
    SELECT oid, relname FROM pg_class c
    WHERE oid = $1 AND current_setting('session_replication_role') <> 'replica'
      AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgenabled <> 'O')
), plain AS (
    SELECT k.*, (SELECT string_agg(attname, chr(1) ORDER BY attnum) FROM pg_attribute
                 WHERE attrelid = k.conrelid AND attnum = ANY (k.conkey)) AS columns
    FROM pg_constraint k
    WHERE conrelid = $1 AND convalidated AND NOT condeferrable AND conkey IS NOT NULL
      AND 0 < ALL (conkey)
)
SELECT 1 AS turn, attnum::text AS name, attname::text AS columns,
       format('WHERE num_nulls(%I) = 1', attname) AS violated,
       format('null value in column "%s" of relation "%s" violates not-null constraint', attname,
              relname) AS reason
FROM target JOIN pg_attribute ON attrelid = oid AND attnum > 0 AND attnotnull
UNION ALL
SELECT 2, conname, columns, format('WHERE (%s) IS FALSE', pg_get_expr(conbin, conrelid)),
       format('new row for relation "%s" violates check constraint "%s"', relname, conname)
FROM target, plain WHERE contype = 'c'
UNION ALL
SELECT 3, conname, columns,
       format('LEFT JOIN %s %s AS parent ON %s WHERE parent.%I IS NULL AND num_nulls(%s) = 0',
              CASE parent.relkind WHEN 'r' THEN 'ONLY' END, confrelid::regclass, key.equality,
              key.first_parent_column, key.own_columns),
       format('insert or update on table "%s" violates foreign key constraint "%s"', target.relname,
              conname)
FROM target, plain JOIN pg_class parent ON parent.oid = confrelid, LATERAL (
    SELECT string_agg(format('parent.%I::%s OPERATOR(%s.=) s.%I::%s', theirs.attname,
                             format_type(o.oprleft, -1), o.oprnamespace::regnamespace, ours.attname,
                             format_type(o.oprright, -1)), ' AND ') AS equality,
           min(theirs.attname) AS first_parent_column,
           string_agg(format('s.%I', ours.attname), ', ') AS own_columns,
           bool_and(o.oprname = '=' AND t.typtype <> 'p') AS is_plain
    FROM unnest(conkey, confkey, conpfeqop) AS pair (our_number, their_number, operator)
    JOIN pg_attribute ours ON ours.attrelid = conrelid AND ours.attnum = our_number
    JOIN pg_attribute theirs ON theirs.attrelid = confrelid AND theirs.attnum = their_number
    JOIN pg_operator o ON o.oid = operator
    JOIN pg_type t ON t.oid = o.oprleft
) AS key
WHERE contype = 'f' AND key.is_plain AND conparentid = 0 AND confrelid <> conrelid
  AND confrelid IS DISTINCT FROM pg_partition_root(conrelid)
  AND NOT parent.relrowsecurity AND has_table_privilege(confrelid, 'SELECT')
ORDER BY turn, name
