-- EXECUTE refuses COMMIT and ROLLBACK, which would part the rows from their status row.
DO $$ BEGIN EXECUTE current_setting('pgchute.sql'); END $$
