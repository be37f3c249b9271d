SELECT c.oid, c.relnamespace::regnamespace::text || '.' || quote_ident(c.relname) AS name,
       c.relkind = 'v' AS is_view,
       CASE
           WHEN c.relkind = 'f' THEN
               'is a foreign table, whose rows cannot commit together with the status row: '
               || 'load into its own database'
           WHEN c.relkind NOT IN ('r', 'p', 'v') THEN 'is neither a table nor a view'
           WHEN c.relkind = 'v' AND pg_relation_is_updatable(c.oid, true) & 8 = 0 THEN
               'is a view that cannot be inserted into: give it an INSTEAD OF INSERT trigger'
       END AS flaw,
       has_any_column_privilege(c.oid, 'SELECT')::int
           + has_table_privilege(c.oid, 'INSERT')::int * 2
           + has_any_column_privilege(c.oid, 'UPDATE')::int * 4
           + has_table_privilege(c.oid, 'DELETE')::int * 8
           + has_database_privilege(current_database(), 'TEMPORARY')::int * 16
           + has_table_privilege(c.oid, 'UPDATE, DELETE, TRUNCATE')::int * 32 AS privileges,
       quote_ident(current_user) AS role, quote_ident(current_database()) AS database,
       current_setting('TimeZone') AS time_zone
FROM pg_class c WHERE c.oid = to_regclass($1)
