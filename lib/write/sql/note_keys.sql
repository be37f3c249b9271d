INSERT INTO pg_temp.pgchute_keys SELECT {noted: v$n,} line, deletes FROM {rows} AS s
