CREATE TEMPORARY TABLE pg_temp.pgchute_stage ({sent: c$n $sent,} line bigint) ON COMMIT DROP;
-- Room to join and sort in memory. Keys are looked up in their order, so mostly in cached pages.
SELECT CASE WHEN pg_size_bytes(current_setting('work_mem')) < (64 << 20)
           THEN set_config('work_mem', '64MB', true)
       END,
       CASE WHEN current_setting('random_page_cost')::real > 1.1
           THEN set_config('random_page_cost', '1.1', true)
       END
