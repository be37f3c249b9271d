-- A temporary copy cannot stand in for a table that a foreign key refers to.
SELECT count(*) > 0 AS has_schema,
       bool_or(c.relname = 'schema_version') AS has_version,
       bool_or(c.relname = 'file_load_status') AS has_status,
       bool_or(NOT has_schema_privilege(n.oid, 'USAGE')) AS is_closed,
       bool_and(pg_has_role(c.relowner, 'USAGE') AND has_schema_privilege(n.oid, 'CREATE'))
           AS may_migrate,
       has_database_privilege(current_database(), 'TEMPORARY')
           AND NOT bool_or(c.relhastriggers AND EXISTS (
               SELECT FROM pg_constraint WHERE confrelid = c.oid)) AS may_copy,
       min(n.nspowner::regrole::text) AS owner, quote_ident(current_user) AS role
FROM pg_namespace n
LEFT JOIN pg_class c ON c.relnamespace = n.oid
                    AND c.relname IN ('schema_version', 'file_load_status')
WHERE n.nspname = $1::name
