# Turns each lib/db/sql/NAME.sql into the C string SQL_NAME.
