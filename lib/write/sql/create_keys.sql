CREATE TEMPORARY TABLE IF NOT EXISTS pg_temp.pgchute_keys ON COMMIT DROP AS
SELECT {noted: v$n,} line, deletes FROM {rows} AS s WITH NO DATA;
TRUNCATE pg_temp.pgchute_keys
