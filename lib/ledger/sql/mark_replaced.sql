WITH written AS (
    UPDATE {schema}.file_load_status SET status = 'replaced'
    WHERE name_key = $2::uuid AND feed IS NOT DISTINCT FROM $1::text AND status = 'loaded'
    RETURNING feed, id, status
)
SELECT coalesce(array_agg(id), '{}') AS ids, count(pg_notify('pgchute', row_to_json(written)::text))
FROM written
