-- Settings are local, because behind a pooler each transaction may get another session.
BEGIN ISOLATION LEVEL READ COMMITTED;
-- A load takes as long as its file is large, and pauses while the file is read ahead.
SET LOCAL statement_timeout = 0;
SET LOCAL idle_in_transaction_session_timeout = 0;
-- If our machine loses power, the server must notice and free the file's locks.
SET LOCAL tcp_keepalives_idle = 30;
SET LOCAL tcp_keepalives_interval = 10;
SET LOCAL tcp_keepalives_count = 3;
SET LOCAL jit = off;
SET LOCAL client_min_messages = error;
