SELECT target, array_to_string(field_names, chr(10)) AS field_names,
       array_to_string(filled_columns, chr(10)) AS filled_columns
FROM {schema}.feed_layout WHERE feed = $1
UNION ALL
-- A row without a target says that the feed has loaded rows, and yet has no layout.
SELECT NULL, NULL, NULL
WHERE CASE WHEN NOT EXISTS (SELECT FROM {schema}.feed_layout WHERE feed = $1)
           THEN EXISTS (SELECT FROM {schema}.file_load_status WHERE feed = $1 AND rows_loaded > 0)
      END
