CREATE TABLE regional_sale (
    regionsaleid int GENERATED ALWAYS AS IDENTITY,
    regioncd char(2),
    salepersonname varchar(50),
    saleamt int,
    filequalifiedpath varchar(100)
);
