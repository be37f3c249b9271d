-- $1 is the feed and $2 the quoted schema. The seed keeps it apart from the locks of files.
SELECT pg_try_advisory_xact_lock(hashtextextended($2::text || $1::text, 1)) AS locked
