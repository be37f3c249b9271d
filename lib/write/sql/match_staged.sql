INSERT INTO {matched} SELECT s.line FROM {winners} AS s JOIN {table} AS t ON {same_key}
