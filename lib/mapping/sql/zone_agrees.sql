-- Whether zone $1 has the offsets $3 at the instants $2, which are in seconds from 1970.
SELECT bool_and(extract(epoch FROM to_timestamp(instant) AT TIME ZONE $1) - instant = east) AS agrees
FROM unnest($2::bigint[], $3::int[]) AS sample (instant, east)
