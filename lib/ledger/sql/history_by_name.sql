-- Each half has an index of its own.
(SELECT * FROM matching WHERE status IN ('loaded', 'replaced', 'undone')
 ORDER BY finished_at DESC LIMIT nullif($8::bigint, 0))
UNION ALL
(SELECT * FROM matching WHERE status IN ('duplicate', 'conflict', 'failed')
 ORDER BY finished_at DESC LIMIT nullif($8::bigint, 0))
