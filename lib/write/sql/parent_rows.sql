-- For each staged row, the first with the values in {theirs} that it has in {ours}.
SELECT child.line, parent.line AS needs
FROM {rows} AS child
JOIN (SELECT {theirs}, min(line) AS line FROM {rows} AS s WHERE NOT deletes GROUP BY {theirs}) AS parent
    ON {refers}
WHERE NOT child.deletes
