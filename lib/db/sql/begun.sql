-- A file is archived on the strength of the commit, so the commit must be on disk.
SELECT pg_backend_pid() AS pid, extract(epoch FROM now()) AS start,
       CASE current_setting('synchronous_commit')
           WHEN 'off' THEN set_config('synchronous_commit', 'on', true)
       END
