-- $1 is the feed and $4 the quoted schema. A content key of 0 is no content.
SELECT CASE
           WHEN NOT pg_try_advisory_xact_lock(uuid_hash_extended(name_key, salt)) THEN NULL
           WHEN NOT pg_try_advisory_xact_lock_shared(uuid_hash_extended(log_key, salt)) THEN NULL
           WHEN content_key = 0 OR pg_try_advisory_xact_lock(content_key # salt)
               THEN nextval(($4 || '.file_id')::regclass)
       END AS id,
       (SELECT max(version) FROM {schema}.schema_version) AS version,
       EXISTS (SELECT FROM {schema}.file_load_part WHERE feed = $1::text) AS has_parts
FROM unnest($2::uuid[], $3::bigint[], $5::uuid[]) AS file (name_key, content_key, log_key),
     hashtextextended($4::text || $1::text, 0) AS salt
