INSERT INTO {schema}.rejected_row (file_id, line, column_name, reason, raw)
SELECT unnest($1::bigint[]), unnest($2::bigint[]), unnest($3::text[]), unnest($4::text[]),
       unnest($5::text[])
