-- How many of the status tables schema $1 lacks. It joins no catalogs, as a new connection plans
-- that slowly.
SELECT CASE WHEN has_schema_privilege(to_regnamespace($1)::oid, 'USAGE') THEN
           num_nulls(to_regclass($1 || '.schema_version'), to_regclass($1 || '.file_load_status'))
       END AS missing
