CREATE TABLE price (product text PRIMARY KEY, price numeric NOT NULL);
