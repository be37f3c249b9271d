-- The staged rows whose values the table does not have under their key. *= compares what is stored,
-- so it works for types without equality, such as json.
SELECT count(*), min(s.line) AS line
FROM {rows} AS s LEFT JOIN {table} AS t
    ON {same_key}
   AND ROW({compared: t.$column::$base})::record *= ROW({compared: s.v$n})::record
WHERE {key_missing}
