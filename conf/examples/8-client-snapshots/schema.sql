CREATE TABLE client_stock (client text, item text, units int, PRIMARY KEY (client, item));
