-- Times are indexed within each feed, so it hops from feed to feed and takes the latest of each.
WITH RECURSIVE feeds (name) AS (
    SELECT coalesce($3, (SELECT min(feed) FROM {schema}.file_load_status)) COLLATE "C"
    UNION ALL
    SELECT (SELECT min(feed) FROM {schema}.file_load_status WHERE feed > name)
    FROM feeds WHERE name IS NOT NULL AND $3 IS NULL
)
SELECT latest.* FROM feeds, LATERAL (
    SELECT * FROM matching WHERE $3 IS NOT NULL OR feed = feeds.name
    ORDER BY finished_at DESC LIMIT nullif($8::bigint, 0)
) latest
