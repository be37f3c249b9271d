SELECT pg_backend_pid() AS pid, strpos(version(), 'linux') > 0 AS on_linux,
       current_setting('fsync') AS fsync
