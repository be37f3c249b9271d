DELETE FROM {schema}.owed_event WHERE id = $1
