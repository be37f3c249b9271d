-- The staged rows whose values the table does not have under their key. Comparing what is stored
-- also works for types without equality, such as json.
SELECT count(*), min(s.line) AS line
FROM {rows} AS s LEFT JOIN {stored_rows} AS t
    ON {same_key}
   AND record_image_eq(ROW({compared: t.$column::$base}), ROW({compared: s.v$n}))
WHERE {key_missing}
