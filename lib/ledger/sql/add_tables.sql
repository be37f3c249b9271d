INSERT INTO {schema}.file_load_table (
    file_id, table_number, table_name, rows_read, rows_loaded, rows_duplicate, rows_rejected,
    rows_skipped, rows_deleted)
SELECT unnest($1::bigint[]), unnest($2::int[]), unnest($3::text[]), unnest($4::bigint[]),
       unnest($5::bigint[]), unnest($6::bigint[]), unnest($7::bigint[]), unnest($8::bigint[]),
       unnest($9::bigint[])
