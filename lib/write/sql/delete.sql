DELETE FROM {table} AS t USING {winners} AS s WHERE {same_key} AND s.deletes
