CREATE TABLE sales_by_region (
    region text NOT NULL,
    sold_on date NOT NULL,
    product text NOT NULL,
    amount numeric(12, 2) NOT NULL
);
