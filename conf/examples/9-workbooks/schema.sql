CREATE TABLE monthly_sale (day date, product text, amount numeric(10,2), region text);
