-- Version 1 said only in its notes which file a file continued.
WITH RECURSIVE chain (id, status, continues_id) AS (
    SELECT NULL::bigint, NULL::text, $1::bigint
    UNION
    SELECT s.id, s.status,
           coalesce(s.continues_id, substring(s.notes FROM '^continues file (\d+) after its [1-9]')::bigint)
    FROM chain JOIN {schema}.file_load_status s ON s.id = chain.continues_id
)
SELECT id, status = 'loaded' AS loaded FROM chain WHERE id <> $1
