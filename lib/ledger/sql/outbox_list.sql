-- Oldest first. But an event that keeps failing makes way, since the program may choke on it alone.
SELECT id, file_id, event, message FROM {schema}.owed_event
WHERE feed = $1 AND EXISTS (SELECT FROM {schema}.file_load_status s WHERE s.id = file_id)
ORDER BY failures / 8, id LIMIT nullif($2::bigint, 0)
