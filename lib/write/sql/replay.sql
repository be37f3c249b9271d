-- The planner would rather hash the whole table, for each chunk, than use its unique indexes.
SET LOCAL enable_hashjoin = off;
-- Each row knows the lines before and after it that have its key.
CREATE TEMPORARY TABLE pg_temp.pgchute_replayed AS
SELECT *, lag(line) OVER alike AS previous, lead(line) OVER alike AS following
FROM {rows} AS s WHERE {chosen} WINDOW alike AS (PARTITION BY {identity} ORDER BY line);
SET LOCAL enable_hashjoin TO DEFAULT;
CREATE TEMPORARY TABLE pg_temp.pgchute_places AS {places};
CREATE FUNCTION pg_temp.pgchute_replay(
    OUT line bigint, OUT following bigint, OUT state text, OUT reason text, OUT schema_name text,
    OUT table_name text, OUT column_name text, OUT constraint_name text, OUT domain_name text
) RETURNS SETOF record LANGUAGE plpgsql AS E'{body}';
SELECT * FROM pg_temp.pgchute_replay()
