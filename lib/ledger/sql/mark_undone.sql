-- finished_at stays, because it orders the feed's loads.
WITH written AS (
    UPDATE {schema}.file_load_status
    SET status = 'undone',
        notes = concat_ws('; ', notes, format('undone at %s by %s, deleting %s',
            to_char(now(), 'YYYY-MM-DD HH24:MI:SSOF'), session_user,
            $2::bigint || CASE $2 WHEN 1 THEN ' row' ELSE ' rows' END))
    WHERE id = $1
    RETURNING feed, id, status
)
SELECT count(pg_notify('pgchute', row_to_json(written)::text)) FROM written
