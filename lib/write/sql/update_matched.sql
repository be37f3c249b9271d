UPDATE {table} AS t SET {set}
FROM {rows} AS s JOIN {matched_rows} AS m ON m.line = s.line
WHERE {same_key}
