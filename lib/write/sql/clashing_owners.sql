-- The owners of the rows, staged or stored, that have the same {values} as a staged row of another
-- owner. IS TRUE makes of IN a hash lookup, which no wrong estimate can turn quadratic.
WITH ours AS NOT MATERIALIZED (
    SELECT *, hash_record_extended(ROW({names}), 0) AS hash FROM (
        SELECT "row owner" AS owner, {values}
        FROM (SELECT {stored: v$n::$type AS $column,} {owner} AS "row owner"
              FROM {rows} AS s WHERE NOT deletes) AS s
        WHERE {predicate}
    ) AS s
), theirs AS NOT MATERIALIZED (
    SELECT {stored_owner} AS owner, {values} FROM {table} AS t WHERE {predicate}
)
SELECT owner FROM ours WHERE (hash IN (
    SELECT hash FROM ours WHERE num_nulls({names}) = 0 GROUP BY hash HAVING min(owner) <> max(owner)
)) IS TRUE
UNION ALL
SELECT unnest(ARRAY[ours.owner, theirs.owner]) FROM ours JOIN theirs USING ({names})
WHERE ours.owner <> theirs.owner
  -- Values that only rise need not be looked up.
  AND ours.u1 <= (SELECT u1 FROM theirs WHERE u1 IS NOT NULL ORDER BY u1 DESC LIMIT 1)
