-- $4 names a target and its `replace_by`, and then the values that a file has there. A later file is
-- harmless only if it is known to have had none of them. A mended file ($3) counts from its origin.
SELECT max(id) AS id FROM {schema}.file_load_status
WHERE feed = $1 AND status IN ('loaded', 'replaced')
  AND CASE WHEN $3 THEN mends_id IS NULL AND finished_at >
                        (SELECT finished_at FROM {schema}.file_load_status WHERE id = $2)
           ELSE id > $2 END
  AND (scope_keys @> ($4::bigint[])[:1] AND NOT scope_keys && ($4::bigint[])[2:]) IS NOT TRUE
