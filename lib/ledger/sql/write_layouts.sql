INSERT INTO {schema}.feed_layout AS l (feed, target, field_names, filled_columns, had_compressed)
SELECT unnest($1::text[]), unnest($2::text[]), string_to_array(unnest($3::text[]), chr(10)),
       string_to_array(unnest($4::text[]), chr(10)), unnest($5::boolean[])
ON CONFLICT (feed, target) DO UPDATE
SET field_names = excluded.field_names, filled_columns = excluded.filled_columns,
    had_compressed = l.had_compressed OR excluded.had_compressed
