INSERT INTO {schema}.file_load_part (
    file_id, part, feed, file_name, name_key, content_key, started_at, part_count, first_place,
    block_places, table_oid)
SELECT $1, generate_series(1, $7::int - 1), $2, ($3::text[])[1], $4, $5,
       timestamptz 'epoch' + $6::bigint * interval '1 microsecond', $7, $8, $9, $10
