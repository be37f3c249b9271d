WITH written AS (
    UPDATE {schema}.file_load_status SET status = 'replaced' WHERE id = ANY ($1::bigint[])
    RETURNING feed, id, status
)
SELECT count(pg_notify('pgchute', row_to_json(written)::text)) FROM written
