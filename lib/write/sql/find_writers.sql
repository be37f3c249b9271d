-- A row if another transaction has written to one of the tables $1.
SELECT FROM pg_locks
WHERE mode = 'RowExclusiveLock' AND granted AND pid IS DISTINCT FROM pg_backend_pid()
  AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
  AND relation = ANY ($1::oid[])
LIMIT 1
