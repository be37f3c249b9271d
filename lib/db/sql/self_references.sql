-- The foreign keys by which rows of table $1, or of one beneath that view, refer to each other.
SELECT string_agg(ours.attname, chr(1) ORDER BY n) AS columns,
       string_agg(theirs.attname, chr(1) ORDER BY n) AS parent_columns
FROM pg_constraint k, unnest(conkey, confkey) WITH ORDINALITY AS pair (our_number, their_number, n),
     pg_attribute ours, pg_attribute theirs
WHERE contype = 'f' AND confrelid IN (conrelid, pg_partition_root(conrelid))
  AND conrelid = ANY ($1::oid || ARRAY(
      SELECT d.refobjid
      FROM pg_rewrite r JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
      WHERE r.ev_class = $1 AND r.ev_type = '1' AND d.refclassid = 'pg_class'::regclass))
  AND ours.attrelid = conrelid AND ours.attnum = our_number
  AND theirs.attrelid = confrelid AND theirs.attnum = their_number
GROUP BY k.oid
