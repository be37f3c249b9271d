SELECT {owner} FROM {rows} AS s WHERE (line IN (SELECT line FROM ({violations}) AS violation)) IS TRUE
