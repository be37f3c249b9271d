-- Nothing here rewrites file_load_status: a column with a constant default changes only the catalog.

-- A line may hold many records, and a record may go to several tables.
ALTER TABLE {schema}.rejected_row
    ADD table_number int NOT NULL DEFAULT 1,
    ADD table_name   text,
    ADD ordinal      bigint NOT NULL DEFAULT 0, -- 0 in rows of version 1
    ADD place        text,
    DROP CONSTRAINT rejected_row_pkey,
    ADD PRIMARY KEY (file_id, table_number, ordinal, line);

ALTER TABLE {schema}.file_load_status
    ADD failure_code text,
    ADD dismissed_at timestamptz,
    ADD holds_feed   boolean NOT NULL DEFAULT false,
    ADD rows_skipped bigint NOT NULL DEFAULT 0,
    ADD rows_deleted bigint NOT NULL DEFAULT 0,

    -- pgchute's own: see Lineage.
    ADD continues_id     bigint,
    ADD mends_id         bigint,
    ADD first_record_key bigint,

    -- pgchute's own: see Outcome.
    ADD scope_keys      bigint[],
    ADD rejects_endings text;

CREATE INDEX ON {schema}.file_load_status (continues_id) WHERE continues_id IS NOT NULL;

-- Tells find_earlier.sql whether a feed has had a name with one of COMPRESSION_SUFFIXES.
CREATE INDEX ON {schema}.file_load_status (feed, size_bytes)
    WHERE lower(file_name COLLATE "C") LIKE ANY ('{%.gz%,%.zst%,%.bz2%,%.xz%,%.zip%}');

CREATE TABLE {schema}.file_load_table (
    file_id        bigint NOT NULL,
    table_number   int NOT NULL,
    table_name     text NOT NULL,
    rows_read      bigint NOT NULL,
    rows_loaded    bigint NOT NULL,
    rows_duplicate bigint NOT NULL,
    rows_rejected  bigint NOT NULL,
    rows_skipped   bigint NOT NULL,
    rows_deleted   bigint NOT NULL,
    PRIMARY KEY (file_id, table_number)
);

-- See parts.h.
CREATE TABLE {schema}.file_load_part (
    file_id      bigint NOT NULL,
    part         int NOT NULL,
    feed         text COLLATE "C" NOT NULL,
    file_name    text NOT NULL,
    name_key     uuid NOT NULL,
    content_key  bigint NOT NULL,
    started_at   timestamptz NOT NULL,
    table_oid    oid NOT NULL,
    part_count   int NOT NULL,
    first_place  bigint NOT NULL,
    block_places bigint NOT NULL,
    sha256       text, -- this and the counts are NULL until the part commits
    rows_sent    bigint,
    rows_loaded  bigint,
    PRIMARY KEY (file_id, part)
);

CREATE TABLE {schema}.feed_layout (
    feed           text COLLATE "C" NOT NULL,
    target         text NOT NULL,
    field_names    text[], -- NULL for a file without a header
    filled_columns text[] NOT NULL,
    PRIMARY KEY (feed, target)
);

CREATE TABLE {schema}.owed_event (
    id       bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    feed     text COLLATE "C" NOT NULL,
    file_id  bigint NOT NULL,
    event    text NOT NULL,
    message  text NOT NULL,
    failures int NOT NULL DEFAULT 0
);
CREATE INDEX ON {schema}.owed_event (feed, (failures / 8), id);

UPDATE {schema}.schema_version SET version = 2;
