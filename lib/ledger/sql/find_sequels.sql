-- The loaded files that continued file $1, directly or not, but not by way of file $2. The columns
-- are those of find_earlier.sql, and one more. OFFSET keeps the planner to the index.
WITH RECURSIVE chain (id, parent, loaded) AS (
    SELECT $1::bigint, NULL::bigint, false
    UNION
    SELECT s.id, chain.id, s.status = 'loaded'
    FROM chain, LATERAL (SELECT id, status FROM {schema}.file_load_status
                         WHERE continues_id = chain.id AND id <> $2 OFFSET 0) s
)
SELECT id, status, file_name, false AS same_name, sha256, size_bytes, content_key, rows_read,
       first_record_key, claim_id, coalesce(archive_path, file_path) AS path,
       encode(archive_bytes, 'base64') AS path_bytes,
       (extract(epoch FROM finished_at) * 1000000)::bigint AS finished_usec,
       id IN (SELECT parent FROM chain WHERE loaded) AS is_continued
FROM {schema}.file_load_status
WHERE id = ANY (ARRAY(SELECT id FROM chain WHERE loaded))
