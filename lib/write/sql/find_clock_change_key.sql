-- The last line of the first key that several rows have, and whose {time} is in the hour after the
-- clocks change in zone $1. Two local times become one instant only there.
SELECT max(line) AS line
FROM {rows} AS s, coalesce($1, current_setting('TimeZone')) AS zone
WHERE ({time} AT TIME ZONE zone) - interval '1 hour'
   <> ({time} - interval '1 hour') AT TIME ZONE zone
GROUP BY {key: v$n} HAVING count(*) > 1
ORDER BY 1 LIMIT 1
