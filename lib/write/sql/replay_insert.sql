INSERT INTO {table} AS t ({stored: $column}) OVERRIDING SYSTEM VALUE VALUES ({stored: s.v$n})
