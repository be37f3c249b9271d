CREATE TABLE web_order (id int PRIMARY KEY, day date, customer_name text, customer_city text);
CREATE TABLE web_order_line (
    order_id int REFERENCES web_order,
    sku      text,
    price    numeric(10,2),
    tags     text[],
    other    jsonb
);
