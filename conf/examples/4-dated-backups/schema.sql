CREATE TABLE stock_count (counted_on date, item text, quantity int);
