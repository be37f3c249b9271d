-- $1 is the backend that we wait for, and $2 the start of our transaction in it. A COPY that has
-- read more than $3 bytes is still being fed.
WITH backend AS (
    SELECT pid, bytes_processed,
           wait_event_type = 'Client' AND coalesce(bytes_processed, 0) <= $3::bigint
               -- Citus reports a wait for its workers as one for the client.
               AND NOT (state = 'active' AND wait_event = 'ClientRead' AND bytes_processed IS NULL
                        AND current_setting('citus.version', true) IS NOT NULL) AS waits_for_us,
           extract(epoch FROM xact_start) = $2::numeric AS still_ours
    FROM pg_stat_activity LEFT JOIN pg_stat_progress_copy USING (pid)
    WHERE pid = $1::int
)
SELECT NOT EXISTS (SELECT FROM backend WHERE waits_for_us IS NOT TRUE) AS hung,
       (SELECT bytes_processed FROM backend) AS copied_bytes,
       (SELECT pg_terminate_backend(pid) FROM backend WHERE waits_for_us AND still_ours)
