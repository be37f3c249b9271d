-- A column that the table lacks, until it is migrated, is found in version_1 instead.
SELECT r.*
FROM (SELECT 1 AS table_number, NULL AS table_name, 0 AS ordinal, NULL AS place) version_1,
LATERAL (
    SELECT table_number, table_name, ordinal, line, coalesce(place, 'line ' || line) AS place,
           column_name, reason, raw
    FROM {schema}.rejected_row WHERE file_id = $1
    ORDER BY table_number, ordinal, line LIMIT nullif($2::bigint, 0)
) r
