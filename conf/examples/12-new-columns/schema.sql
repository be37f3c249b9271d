CREATE TABLE survey_answer (id int, score int);
