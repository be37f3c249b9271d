-- DELETE, not TRUNCATE: until the commit, readers go on seeing the old rows.
DELETE FROM {table}
