SELECT pg_try_advisory_xact_lock(1885823848, $1::oid::int) AS locked
