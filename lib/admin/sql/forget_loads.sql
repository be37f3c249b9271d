-- Only `load` leaves rows that have a count and no place in an archive.
WITH forgotten AS (DELETE FROM {schema}.feed_layout WHERE feed = $1)
UPDATE {schema}.file_load_status
SET status = 'undone', notes = concat_ws('; ', notes, 'its table was created anew')
WHERE feed = $1 AND status = 'loaded' AND archive_path IS NULL AND rows_read IS NOT NULL
