-- The loaded files that continued file $2, directly or not, but not by way of file $3. The columns
-- are those of find_earlier.sql.
WITH RECURSIVE later AS MATERIALIZED (
    SELECT id, continues_id FROM {schema}.file_load_status
    WHERE feed = $1 AND continues_id IS NOT NULL AND id <> $3
      AND finished_at > (SELECT finished_at FROM {schema}.file_load_status WHERE id = $2)
), chain (id) AS (
    SELECT $2::bigint
    UNION
    SELECT later.id FROM later JOIN chain ON later.continues_id = chain.id
)
SELECT id, status, file_name, false AS same_name, sha256, size_bytes, content_key, rows_read,
       first_record_key, coalesce(archive_path, file_path) AS path,
       encode(archive_bytes, 'base64') AS path_bytes,
       (extract(epoch FROM finished_at) * 1000000)::bigint AS finished_usec
FROM {schema}.file_load_status
WHERE id = ANY (ARRAY(SELECT id FROM chain)) AND id <> $2 AND status = 'loaded'
