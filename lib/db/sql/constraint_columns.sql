-- The columns of constraint or unique index $3 of table $1.$2, or those of table $5 with domain $4.
WITH owner AS (
    SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = $1::name AND c.relname = $2::name
), concerned (relation, number) AS (
    SELECT conrelid, unnest(conkey) FROM pg_constraint
    WHERE conrelid = (SELECT oid FROM owner) AND conname = $3::name
    UNION
    SELECT indrelid, unnest(indkey) FROM pg_index JOIN pg_class c ON c.oid = indexrelid
    WHERE indrelid = (SELECT oid FROM owner) AND c.relname = $3::name
    UNION
    SELECT attrelid, attnum FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
    WHERE attrelid = to_regclass($5) AND t.typname = $4::name
)
SELECT string_agg(attname, ', ' ORDER BY attnum) AS names
FROM concerned JOIN pg_attribute ON attrelid = relation AND attnum = number
