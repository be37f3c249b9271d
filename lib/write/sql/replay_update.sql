UPDATE {table} AS t SET {set} WHERE {place} = place AND {same_key} RETURNING {place} INTO moved;
place := coalesce(moved, place);
