DROP TABLE IF EXISTS pg_temp.pgchute_stage, pg_temp.pgchute_converted, pg_temp.pgchute_keys
