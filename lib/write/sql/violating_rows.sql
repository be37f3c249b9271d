SELECT s."staged line" AS line, {number} AS number
FROM (SELECT {stored: v$n::$type AS $column,} line AS "staged line" FROM {rows} AS s WHERE NOT deletes)
    AS s {violated}
