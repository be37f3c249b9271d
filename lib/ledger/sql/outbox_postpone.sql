UPDATE {schema}.owed_event SET failures = failures + 1 WHERE id = $1
