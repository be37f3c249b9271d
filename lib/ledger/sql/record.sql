WITH written AS (
    INSERT INTO {schema}.file_load_status AS s (
        id, feed, file_name, file_path, archive_path, size_bytes, sha256, status, rows_read,
        rows_loaded, rows_duplicate, rows_rejected, duplicate_of, reason, notes, started_at,
        finished_at, claim_id, name_key, content_key, name_bytes, archive_bytes, failure_code,
        rows_skipped, rows_deleted, continues_id, mends_id, first_record_key, scope_keys,
        rejects_endings)
    SELECT unnest($1::bigint[]), unnest($2::text[]), unnest($3::text[]), unnest($4::text[]),
           unnest($5::text[]), unnest($6::bigint[]), unnest($7::text[]), unnest($8::text[]),
           unnest($9::bigint[]), unnest($10::bigint[]), unnest($11::bigint[]),
           unnest($12::bigint[]), nullif(unnest($13::bigint[]), 0), unnest($14::text[]),
           unnest($15::text[]),
           timestamptz 'epoch' + unnest($16::bigint[]) * interval '1 microsecond',
           timestamptz 'epoch' + unnest($17::bigint[]) * interval '1 microsecond',
           unnest($18::uuid[]), unnest($19::uuid[]), nullif(unnest($20::bigint[]), 0),
           decode(unnest($21::text[]), 'base64'), decode(unnest($22::text[]), 'base64'),
           unnest($23::text[]), unnest($24::bigint[]), unnest($25::bigint[]),
           nullif(unnest($26::bigint[]), 0), nullif(unnest($27::bigint[]), 0),
           nullif(unnest($28::bigint[]), 0), string_to_array(unnest($29::text[]), ',')::bigint[],
           unnest($30::text[])
    ON CONFLICT (id) DO UPDATE SET
        archive_path = excluded.archive_path, archive_bytes = excluded.archive_bytes,
        size_bytes = excluded.size_bytes, sha256 = excluded.sha256, status = excluded.status,
        rows_read = excluded.rows_read, rows_loaded = excluded.rows_loaded,
        rows_duplicate = excluded.rows_duplicate, rows_rejected = excluded.rows_rejected,
        duplicate_of = excluded.duplicate_of, reason = excluded.reason, notes = excluded.notes,
        started_at = excluded.started_at, finished_at = excluded.finished_at,
        content_key = excluded.content_key, failure_code = excluded.failure_code,
        rows_skipped = excluded.rows_skipped, rows_deleted = excluded.rows_deleted,
        continues_id = excluded.continues_id, mends_id = excluded.mends_id,
        first_record_key = excluded.first_record_key, scope_keys = excluded.scope_keys,
        rejects_endings = excluded.rejects_endings,
        former_path = CASE WHEN excluded.claim_id IS NULL THEN
            coalesce(s.former_path, s.archive_bytes, convert_to(s.archive_path, 'UTF8'))
        END
    -- A retry has no claim. Any other delivery may rewrite only the row that it began.
    WHERE excluded.claim_id IS NULL OR excluded.claim_id = s.claim_id
    RETURNING feed, id, status
)
SELECT count(pg_notify('pgchute', row_to_json(written)::text)) FROM written
