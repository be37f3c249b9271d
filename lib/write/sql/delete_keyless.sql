DELETE FROM {table} AS t USING {scope} WHERE {in_scope} AND num_nulls({key: t.$column}) > 0
