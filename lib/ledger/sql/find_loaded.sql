-- The loaded files that have one of the ids $2 or the name $3, and the files that mend those. Rows
-- in the tables $4 are not counted.
WITH chosen AS (
    SELECT * FROM {schema}.file_load_status WHERE id = ANY ($2::bigint[]) AND status = 'loaded'
    UNION
    SELECT * FROM {schema}.file_load_status
    WHERE name_key = $3::uuid AND feed IS NOT DISTINCT FROM $1::text AND status = 'loaded'
), files AS (
    SELECT * FROM chosen
    UNION
    SELECT * FROM {schema}.file_load_status
    WHERE feed = $1 AND finished_at > (SELECT min(finished_at) FROM chosen WHERE rows_rejected > 0)
      AND status = 'loaded' AND mends_id IN (SELECT id FROM chosen)
)
SELECT id, rows_read IS NULL AS marked,
       rows_loaded - (SELECT coalesce(sum(t.rows_loaded), 0) FROM {schema}.file_load_table t
                      WHERE file_id = files.id AND table_name = ANY ($4::text[])) AS rows_loaded
FROM files ORDER BY id
