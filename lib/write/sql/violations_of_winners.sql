-- A row is not bad, but a duplicate, if it loses its key to a sound one. A FULL JOIN cannot be a
-- nested loop, which the planner would choose if it took the violations for few.
SELECT s.line, s.number FROM (
    SELECT {key: s.v$n}, line, number,
           bool_or(number IS NULL) OVER (PARTITION BY {key: s.v$n} ORDER BY {winner_first}) AS loses
    FROM {rows} AS s FULL JOIN ({violations}) AS violation USING (line)
) AS s {unless_stored} AND s.number IS NOT NULL AND NOT s.loses
ORDER BY s.line
