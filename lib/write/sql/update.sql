UPDATE {table} AS t SET {set} FROM {winners} AS s WHERE {same_key} AND NOT s.deletes
