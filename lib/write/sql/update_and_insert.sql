-- The updates go first, since they may free unique values that the new rows take.
WITH updated AS ({update} RETURNING s.line), inserted AS ({insert} RETURNING 1)
SELECT (SELECT count(*) FROM updated) AS updated, (SELECT count(*) FROM inserted) AS inserted
