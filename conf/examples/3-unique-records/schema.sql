CREATE TABLE employees (
    employeeid int PRIMARY KEY,
    lastname varchar(50) NOT NULL,
    firstname varchar(50) NOT NULL,
    title varchar(50)
);
