INSERT INTO {schema}.owed_event (feed, file_id, event, message)
SELECT * FROM unnest($1::text[], $2::bigint[], $3::text[], $4::text[])
