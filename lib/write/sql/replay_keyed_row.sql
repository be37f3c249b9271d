place := CASE WHEN s.previous IS NULL THEN stored[s.line] ELSE places[s.previous] END;
IF s.deletes THEN
    DELETE FROM {table} AS t WHERE {place} = place AND {same_key};
    place := NULL;
ELSIF place IS NOT NULL THEN
    {update}
ELSIF s.following IS NULL THEN
    {insert};
ELSE
    {insert} RETURNING {place} INTO place;
END IF;
places[s.line] := place;
