-- Deleting waits for a part that is committing, and keeps any other from ever doing so.
WITH taken AS (
    DELETE FROM {schema}.file_load_part WHERE feed = $1 AND (name_key = $2 OR content_key = $3)
    RETURNING *
)
SELECT *, name_key = $2 AS same_name,
       (extract(epoch FROM started_at) * 1000000)::bigint AS started_usec
FROM taken WHERE sha256 IS NOT NULL
