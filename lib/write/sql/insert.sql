INSERT INTO {table} ({stored: $column}) OVERRIDING SYSTEM VALUE
SELECT {stored: s.v$n} FROM {winners} AS s
