-- The tables that a deletion from the tables $1 could reach, through the key with the columns $2 or
-- through any, and how many of their rows have been deleted or updated, by a count that only this
-- transaction moves. The tables $1 themselves share one row, without a name.
WITH reached AS (
    SELECT conrelid FROM pg_constraint
    WHERE EXISTS (SELECT FROM pg_class WHERE oid = ANY ($1::oid[]) AND relhastriggers)
      AND confrelid = ANY ($1::oid[]) AND confdeltype NOT IN ('a', 'r')
      AND NOT EXISTS (SELECT FROM pg_attribute
                      WHERE attrelid = confrelid AND attnum = ANY (confkey)
                        AND attname::text <> ALL (string_to_array($2, chr(1))))
)
SELECT CASE WHEN oid <> ALL ($1::oid[]) THEN oid::regclass::text END AS name,
       sum(pg_stat_get_xact_tuples_deleted(oid) + pg_stat_get_xact_tuples_updated(oid)) AS changes,
       current_setting('track_counts')::boolean AS is_tracked
FROM (SELECT DISTINCT unnest(CASE WHEN conrelid = ANY ($1::oid[]) THEN $1::oid[]
                                  ELSE ARRAY[conrelid] END)
      FROM reached) AS watched (oid)
GROUP BY 1 ORDER BY 1
