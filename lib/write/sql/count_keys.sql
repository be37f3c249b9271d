-- {keys} has each key, the number `n` of its rows, and whether the last of them `deletes`.
SELECT count(*) AS keys, sum(n) AS rows, count(*) FILTER (WHERE deletes) AS deleting,
       count(*) FILTER (WHERE num_nulls({key: v$n}) > 0) AS incomplete
FROM ({keys}) AS keys
