DELETE FROM {table} AS t USING {scope} WHERE {in_scope}
