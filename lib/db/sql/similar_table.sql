-- A table that differs from $1 only in letter case or schema.
SELECT quote_ident(current_database()) AS database, (
    SELECT min(oid::regclass::text) FROM pg_class
    WHERE relkind IN ('r', 'p', 'v')
      AND lower(relname) = lower(btrim(substring($1::text FROM '[^.]*$'), '"'))
) AS name
