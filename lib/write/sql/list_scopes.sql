-- A hash for the table and its `replace_by`, and one for each combination of values in those columns;
-- NULL if there are too many. Equal values must hash alike; others may, at the cost of a refusal.
SELECT CASE WHEN count(*) <= 1000 THEN concat_ws(',', hashtextextended({name}, 0), string_agg(
           jsonb_hash_extended(lower(to_jsonb(ROW({name}::text, {scope: v$n}))::text)::jsonb, 0)::text, ','))
       END AS keys
FROM (SELECT DISTINCT {scope: v$n} FROM pg_temp.pgchute_keys LIMIT 1001) AS scope
