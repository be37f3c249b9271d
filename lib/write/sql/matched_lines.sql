-- Of the rows whose lines in the file are {lines}, keeps those that are to update a stored row.
JOIN unnest('{lines}'::bigint[]) WITH ORDINALITY AS file (line, number) ON file.number = s.line
JOIN {matched} AS m ON m.line = file.line
