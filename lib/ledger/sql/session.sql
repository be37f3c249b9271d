SELECT current_setting('transaction_read_only')::boolean AS read_only,
       format('%I on PostgreSQL %s, as the role %I', current_database(),
              split_part(current_setting('server_version'), ' ', 1), current_user) AS description
