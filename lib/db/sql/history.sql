-- The statement is planned with its parameters known, so that the unused filters fall away.
SELECT id, feed, file_name, encode(name_bytes, 'base64') AS name_bytes, file_path, archive_path,
       encode(archive_bytes, 'base64') AS archive_bytes, coalesce(size_bytes, -1) AS size_bytes,
       coalesce(sha256, '') AS sha256, status, coalesce(rows_read, -1) AS rows_read, rows_loaded,
       rows_duplicate, rows_rejected, duplicate_of, reason, notes,
       (extract(epoch FROM started_at) * 1000000)::bigint AS started_usec,
       (extract(epoch FROM finished_at) * 1000000)::bigint AS finished_usec
FROM {schema}.file_load_status
WHERE ($1::bigint = 0 OR id = $1)
  AND ($2::uuid IS NULL OR claim_id = $2)
  AND ($3::text IS NULL OR feed = $3)
  AND ($4::text IS NULL OR status = $4)
  AND ($5::text IS NULL OR file_name ILIKE $5)
  AND ($6::bigint = 0 OR finished_at >= to_timestamp($6 / 1e6))
  AND ($7::bigint = 0 OR finished_at < to_timestamp($7 / 1e6))
ORDER BY id DESC
LIMIT nullif($8::bigint, 0)
