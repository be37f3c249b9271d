-- The statement is planned with its parameters known, so that the unused filters fall away.
-- {candidates} is the history_by_*.sql that suits the rest.
WITH matching AS NOT MATERIALIZED (
    SELECT id, feed, status, finished_at FROM {schema}.file_load_status
    WHERE ($1::bigint = 0 OR id = $1)
      AND ($2::uuid IS NULL OR claim_id = $2)
      AND ($3::text IS NULL OR feed = $3)
      AND ($4::text IS NULL OR status = $4)
      -- Only ASCII has letter case in the collation "C", which makes it several times faster.
      AND ($5::text IS NULL OR CASE WHEN octet_length($5) = length($5)
                                    THEN lower(file_name COLLATE "C") LIKE lower($5 COLLATE "C")
                                    ELSE file_name ILIKE $5 END)
      AND ($6::bigint = 0 OR finished_at >= to_timestamp($6 / 1e6))
      AND ($7::bigint = 0 OR finished_at < to_timestamp($7 / 1e6))
      AND ($9::uuid IS NULL OR name_key = $9)
), chosen AS (
    SELECT id FROM ({candidates}) candidates ORDER BY finished_at DESC LIMIT nullif($8::bigint, 0)
)
-- A column that the table lacks, until it is migrated, is found in version_1 instead.
SELECT s.* FROM chosen,
(SELECT NULL AS failure_code, 0 AS rows_skipped, 0 AS rows_deleted, NULL AS rejects_endings)
    version_1,
LATERAL (
    SELECT id, feed, file_name, encode(name_bytes, 'base64') AS name_bytes, file_path, archive_path,
           encode(archive_bytes, 'base64') AS archive_bytes, coalesce(size_bytes, -1) AS size_bytes,
           coalesce(sha256, '') AS sha256, status, coalesce(rows_read, -1) AS rows_read,
           rows_loaded, rows_duplicate, rows_rejected, rows_skipped, rows_deleted, duplicate_of,
           reason, notes, rejects_endings,
           -- Version 1 stored no code. Its wording is settled, and `retry` must know this one.
           CASE WHEN failure_code IS NOT NULL OR status <> 'failed' THEN failure_code
                WHEN reason LIKE 'its checksum%' THEN 'checksum'
                ELSE 'unrecorded' END AS failure_code,
           (extract(epoch FROM started_at) * 1000000)::bigint AS started_usec,
           (extract(epoch FROM finished_at) * 1000000)::bigint AS finished_usec
    FROM {schema}.file_load_status WHERE id = chosen.id OFFSET 0
) s
ORDER BY s.finished_usec DESC, s.id DESC
