-- $2 is a new delivery, and $3 the key of its name.
UPDATE {schema}.file_load_status SET holds_feed = (id = $2)
WHERE feed = $1 AND status = 'failed' AND name_key = $3 AND (id = $2 OR holds_feed)
