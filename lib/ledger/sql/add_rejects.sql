INSERT INTO {schema}.rejected_row (
    file_id, table_number, table_name, ordinal, line, place, column_name, reason, raw)
SELECT unnest($1::bigint[]), unnest($2::int[]), unnest($3::text[]), unnest($4::bigint[]),
       unnest($5::bigint[]), unnest($6::text[]), unnest($7::text[]), unnest($8::text[]),
       unnest($9::text[])
