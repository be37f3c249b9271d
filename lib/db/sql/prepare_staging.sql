-- Room to join and sort in memory; and the feed's zone and date order for what the server reads.
SELECT CASE WHEN pg_size_bytes(current_setting('work_mem')) < (64 << 20)
           THEN set_config('work_mem', '64MB', true)
       END,
       CASE WHEN $1::text IS NOT NULL THEN set_config('TimeZone', $1, true) END,
       CASE WHEN $2::text <> '' THEN set_config('DateStyle', $2, true) END
