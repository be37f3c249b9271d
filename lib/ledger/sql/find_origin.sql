-- A rejects file is named after the archived file, less the suffixes of compression and encryption.
WITH mended (name) AS (SELECT lower(($2::text[])[1]))
SELECT origin.id, origin.file_name, encode(origin.name_bytes, 'base64') AS name_bytes,
       CASE WHEN s.status = 'loaded' THEN origin.status ELSE s.status END AS status,
       (extract(epoch FROM s.finished_at) * 1000000)::bigint AS finished_usec
FROM mended, {schema}.file_load_status s
JOIN {schema}.file_load_status origin ON origin.id = coalesce(s.mends_id, s.id),
regexp_replace(lower(coalesce(s.archive_path, s.file_name)),
               '^.*/|(\.(gz|zst|zstd|bz2|xz|zip|gpg|pgp|asc))+$', '', 'g') AS stem,
regexp_replace(mended.name, '^.*/', '') AS base
WHERE s.feed = $1 AND s.rows_rejected > 0 AND s.status IN ('loaded', 'replaced', 'undone')
  AND starts_with(base, stem || '.') AND strpos(substr(base, length(stem) + 1), '.rejected') > 0
ORDER BY length(stem) DESC,
         substring(lower(s.file_name) FROM '^.*/') IS NOT DISTINCT FROM
             substring(mended.name FROM '^.*/') DESC,
         s.finished_at DESC
LIMIT 1
