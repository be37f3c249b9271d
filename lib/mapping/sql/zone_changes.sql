-- The offsets of zone $1, and the instants from which they hold, in seconds from 1970. The first is
-- at $2, and none is after $3. Steps of $4 seconds find the changes, and halving finds their times.
WITH RECURSIVE sample AS (
    SELECT instant, extract(epoch FROM to_timestamp(instant) AT TIME ZONE $1) - instant AS east
    FROM generate_series($2::bigint, $3::bigint, $4::bigint) instant
), change (earlier, later, east) AS (
    SELECT CASE WHEN before IS NULL THEN instant ELSE instant - $4 END, instant, east
    FROM (SELECT *, lag(east) OVER (ORDER BY instant) AS before FROM sample) pair
    WHERE east IS DISTINCT FROM before
    UNION ALL
    SELECT CASE WHEN changed THEN earlier ELSE middle END,
           CASE WHEN changed THEN middle ELSE later END, east
    FROM change,
         LATERAL (SELECT earlier + (later - earlier) / 2 AS middle) halved,
         LATERAL (SELECT extract(epoch FROM to_timestamp(middle) AT TIME ZONE $1) - middle = east
                         AS changed) tried
    WHERE later - earlier > 1
)
SELECT later AS instant, east::int FROM change WHERE later - earlier <= 1 ORDER BY later
