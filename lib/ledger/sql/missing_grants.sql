-- What the role lacks in the schema $1, on whichever of the status tables exist.
WITH needed (name, privilege) AS (
    VALUES ('schema_version', 'SELECT'), ('file_id', 'USAGE'),
           ('file_load_status', 'SELECT'), ('file_load_status', 'INSERT'),
           ('file_load_status', 'UPDATE'),
           ('rejected_row', 'SELECT'), ('rejected_row', 'INSERT'), ('rejected_row', 'DELETE'),
           ('file_load_table', 'SELECT'), ('file_load_table', 'INSERT'),
           ('file_load_table', 'DELETE'),
           ('file_load_part', 'SELECT'), ('file_load_part', 'INSERT'),
           ('file_load_part', 'UPDATE'), ('file_load_part', 'DELETE'),
           ('feed_layout', 'SELECT'), ('feed_layout', 'INSERT'), ('feed_layout', 'UPDATE'),
           ('owed_event', 'SELECT'), ('owed_event', 'INSERT'), ('owed_event', 'UPDATE'),
           ('owed_event', 'DELETE')
), missing (privileges, object) AS (
    SELECT 'USAGE', format('SCHEMA %I', nspname) FROM pg_namespace
    WHERE nspname = $1::name AND NOT has_schema_privilege(oid, 'USAGE')
    UNION ALL
    SELECT string_agg(privilege, ', '), format('%I.%I', nspname, relname)
    FROM needed JOIN pg_class c ON relname = name JOIN pg_namespace n ON n.oid = relnamespace
    WHERE nspname = $1::name
      AND NOT CASE relkind WHEN 'S' THEN has_sequence_privilege(c.oid, 'USAGE, UPDATE')
                           ELSE has_table_privilege(c.oid, privilege) END
    GROUP BY nspname, relname
)
SELECT string_agg(format('GRANT %s ON %s TO %I', privileges, object, current_user), '; ') AS grants
FROM missing
