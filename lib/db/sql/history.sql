-- The statement is planned with its parameters known, so that the unused filters fall away, and
-- with them all but the way of finding rows that suits the rest.
WITH RECURSIVE matching AS NOT MATERIALIZED (
    SELECT id, feed, status, name_key, finished_at FROM {schema}.file_load_status
    WHERE ($1::bigint = 0 OR id = $1)
      AND ($2::uuid IS NULL OR claim_id = $2)
      AND ($4::text IS NULL OR status = $4)
      AND ($5::text IS NULL OR lower(file_name) LIKE lower($5))
      AND ($6::bigint = 0 OR finished_at >= to_timestamp($6 / 1e6))
      AND ($7::bigint = 0 OR finished_at < to_timestamp($7 / 1e6))
), in_feed AS NOT MATERIALIZED (
    -- IS NOT DISTINCT FROM keeps the planner off the index on feed.
    SELECT * FROM matching WHERE $3::text IS NULL OR feed IS NOT DISTINCT FROM $3
), feeds (name) AS (
    SELECT coalesce($3, (SELECT min(feed) FROM {schema}.file_load_status)) COLLATE "C"
    UNION ALL
    SELECT (SELECT min(feed) FROM {schema}.file_load_status WHERE feed > name)
    FROM feeds WHERE name IS NOT NULL AND $3 IS NULL
), candidates AS (
    SELECT id, finished_at FROM in_feed WHERE $1 <> 0 OR $2 IS NOT NULL
    UNION ALL
    (SELECT id, finished_at FROM in_feed
     WHERE name_key = $9::uuid AND status IN ('loaded', 'replaced', 'undone')
     ORDER BY finished_at DESC LIMIT nullif($8::bigint, 0))
    UNION ALL
    (SELECT id, finished_at FROM in_feed
     WHERE name_key = $9 AND status IN ('duplicate', 'conflict', 'failed')
     ORDER BY finished_at DESC LIMIT nullif($8, 0))
    UNION ALL
    SELECT latest.* FROM feeds, LATERAL (
        SELECT id, finished_at FROM matching WHERE feed = feeds.name
        ORDER BY finished_at DESC LIMIT nullif($8, 0)
    ) latest
    WHERE $1 = 0 AND $2 IS NULL AND $9 IS NULL
)
SELECT s.* FROM (SELECT id FROM candidates ORDER BY finished_at DESC LIMIT nullif($8, 0)) chosen,
LATERAL (
    SELECT id, feed, file_name, encode(name_bytes, 'base64') AS name_bytes, file_path, archive_path,
           encode(archive_bytes, 'base64') AS archive_bytes, coalesce(size_bytes, -1) AS size_bytes,
           coalesce(sha256, '') AS sha256, status, coalesce(rows_read, -1) AS rows_read,
           rows_loaded, rows_duplicate, rows_rejected, duplicate_of, reason, notes,
           (extract(epoch FROM started_at) * 1000000)::bigint AS started_usec,
           (extract(epoch FROM finished_at) * 1000000)::bigint AS finished_usec
    FROM {schema}.file_load_status WHERE id = chosen.id OFFSET 0
) s
ORDER BY s.finished_usec DESC, s.id DESC
