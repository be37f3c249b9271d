-- $1 is the backend that we wait for, and $2 the start of our transaction in it.
WITH backend AS (
    SELECT pid, wait_event_type = 'Client' AS waits_for_us,
           extract(epoch FROM xact_start) = $2::numeric AS still_ours
    FROM pg_stat_activity WHERE pid = $1::int
)
SELECT NOT EXISTS (SELECT FROM backend WHERE waits_for_us IS NOT TRUE) AS hung,
       (SELECT pg_terminate_backend(pid) FROM backend WHERE waits_for_us AND still_ours)
