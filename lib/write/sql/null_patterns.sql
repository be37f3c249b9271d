-- Which columns of `replace_by` are NULL, as a digit for each, in the combinations that occur.
ANALYZE pg_temp.pgchute_keys;
SELECT DISTINCT concat({scope: num_nulls(v$n),} '') AS nulls FROM pg_temp.pgchute_keys
