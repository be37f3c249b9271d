-- A block that has failed is undone, so its good rows are written again outside it. A block for
-- each row would leave as many subtransactions.
#variable_conflict use_variable
DECLARE
    staged pg_temp.pgchute_replayed[] :=
        ARRAY(SELECT r FROM pg_temp.pgchute_replayed AS r ORDER BY r.line);
    s pg_temp.pgchute_replayed;
    -- By line, where the table has the row's key: at the start, and after that row's turn.
    stored tid[] := array_fill(NULL::tid, ARRAY[{count}]);
    places tid[] := array_fill(NULL::tid, ARRAY[{count}]);
    place tid;
    moved tid;
    start int := 1;
    stop int;
BEGIN
    FOR stop, place IN TABLE pg_temp.pgchute_places LOOP
        stored[stop] := place;
    END LOOP;
    FOR refusal IN 1..{most} LOOP
        BEGIN
            FOR i IN start..cardinality(staged) LOOP
                stop := i;
                s := staged[i];
                {write}
            END LOOP;
            RETURN;
        EXCEPTION WHEN data_exception OR integrity_constraint_violation
                    OR with_check_option_violation OR plpgsql_error THEN
            GET STACKED DIAGNOSTICS state = RETURNED_SQLSTATE, reason = MESSAGE_TEXT,
                schema_name = SCHEMA_NAME, table_name = TABLE_NAME, column_name = COLUMN_NAME,
                constraint_name = CONSTRAINT_NAME, domain_name = PG_DATATYPE_NAME;
            -- Not the row's fault: a used-up sequence, a key stored twice, a missing partition.
            IF state IN ('2200H', 'P0003') OR state = '23514' AND constraint_name = '' THEN
                RAISE;
            END IF;
        END;
        FOR i IN start..stop - 1 LOOP
            s := staged[i];
            {write}
        END LOOP;
        s := staged[stop];
        place := CASE WHEN s.previous IS NULL THEN stored[s.line] ELSE places[s.previous] END;
        IF place IS NULL AND state = '23505' AND {key_is_stored} THEN
            RAISE 'another session has just added the key';
        END IF;
        places[s.line] := place;
        line := s.line;
        following := s.following;
        RETURN NEXT;
        start := stop + 1;
    END LOOP;
END
