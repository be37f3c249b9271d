CREATE TABLE sales_orders (ordno int, custno int, itemno int, qty int, price numeric(18, 6));
