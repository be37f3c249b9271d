-- The statements that let each role use the later tables of the schema $1 as it may use a table of
-- version 1.
SELECT string_agg(format('GRANT %s ON %I.%I TO %s', privilege_type, nspname, heir,
                         CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END),
                  '; ') AS grants
FROM (VALUES ('file_load_table', 'rejected_row'), ('feed_layout', 'file_load_status'),
             ('file_load_part', 'file_load_status'), ('file_load_part', 'rejected_row'),
             ('owed_event', 'file_load_status'), ('owed_event', 'rejected_row'))
         AS tables (heir, model)
JOIN pg_class c ON relname = model
JOIN pg_namespace n ON n.oid = relnamespace AND nspname = $1::name, aclexplode(relacl)
