CREATE TABLE till_sale (receipt int, item text, total numeric(10,2));
