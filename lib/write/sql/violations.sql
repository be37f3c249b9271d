-- Each row of {violating}, with the first constraint that it violates.
SELECT line, min(number) AS number FROM ({violating}) AS violating GROUP BY line
