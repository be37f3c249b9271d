SELECT id, encode(former_path, 'base64') AS former_path
FROM (SELECT id, former_path FROM {schema}.file_load_status
      WHERE feed = $1 AND former_path IS NOT NULL OFFSET 0) pending
WHERE id > $2 ORDER BY id LIMIT 1
