-- IS NOT DISTINCT FROM keeps the planner off the index on feed, which would walk the feed's past.
-- Subqueries hide the parameters from it, so that it keeps one plan.
-- A variant's name has no content key.
SELECT file.place, e.id, e.status, e.file_name, e.name_key = file.name_key AS same_name, e.sha256,
       e.size_bytes, e.content_key, coalesce(e.rows_read, -1) AS rows_read,
       e.first_record_key, e.claim_id, coalesce(e.archive_path, e.file_path) AS path,
       encode(e.archive_bytes, 'base64') AS path_bytes,
       (extract(epoch FROM e.finished_at) * 1000000)::bigint AS finished_usec
FROM unnest((SELECT $2::uuid[]), (SELECT $3::bigint[]), (SELECT $4::text[]))
         WITH ORDINALITY AS file (name_key, content_key, sha256, place),
LATERAL (
    (SELECT * FROM {schema}.file_load_status s
     WHERE s.name_key = file.name_key AND s.feed IS NOT DISTINCT FROM (SELECT $1::text)
       AND s.status IN ('loaded', 'replaced', 'undone')
       AND (s.status = 'loaded' OR (SELECT NOT $5::boolean) OR file.content_key IS NULL)
     ORDER BY s.finished_at DESC LIMIT (SELECT $6::int))
    UNION ALL
    (SELECT * FROM {schema}.file_load_status s
     WHERE s.content_key = file.content_key AND s.feed IS NOT DISTINCT FROM (SELECT $1::text)
       AND s.status IN ('loaded', 'replaced', 'undone')
       AND (s.status = 'loaded' OR (SELECT NOT $5::boolean))
       AND s.sha256 = coalesce(file.sha256, s.sha256)
       AND (s.rows_read IS DISTINCT FROM 0 OR s.name_key = file.name_key)
     LIMIT CASE WHEN file.sha256 IS NULL THEN 1 END)
) e
UNION ALL
-- A row without a place says that the feed has had a compressed file. The order is one that only
-- the index of those has.
(SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL
 FROM {schema}.file_load_status
 WHERE feed = (SELECT $1::text)
   AND lower(file_name COLLATE "C") LIKE ANY ('{%.gz%,%.zst%,%.bz2%,%.xz%,%.zip%}')
 ORDER BY size_bytes LIMIT 1)
