INSERT INTO {schema}.feed_layout (feed, target, field_names, filled_columns)
SELECT unnest($1::text[]), unnest($2::text[]), string_to_array(unnest($3::text[]), chr(10)),
       string_to_array(unnest($4::text[]), chr(10))
ON CONFLICT (feed, target) DO UPDATE
SET field_names = excluded.field_names, filled_columns = excluded.filled_columns
