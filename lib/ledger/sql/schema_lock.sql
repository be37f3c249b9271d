-- The first key is "pgch" in ASCII. With a table's OID as the second, it guards merges.
SELECT pg_advisory_xact_lock(1885823848, 0)
