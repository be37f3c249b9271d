/* A target's settings bound to its table: all that can be planned before a file is seen. */
#pragma once

#include "format/format.h"
#include "mapping/binding.h"

typedef struct {
    const Target *target;
    const Table *table;
    Binding *bindings; /* one per column, in the table's order, and then per field */
    size_t key_count;
    const Binding *file_id; /* the column with meta = "file_id", or NULL */
    bool keeps_extra;       /* a column has meta = "extra" */
    ReadOptions read;
    Conventions conventions;       /* the encoders', for one file at a time */
    Conventions typed_conventions; /* the typed encoders', which never change */
} Mapping;

/* Borrows its arguments; `zone` may be NULL. Returns NULL with FAULT_SETUP if the settings and the
 * table do not fit together, or a privilege is missing. */
Mapping *mapping_new(const Target *target, const Table *table, Zone *zone, GError **error);
void mapping_free(Mapping *mapping);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mapping, mapping_free)

/* The binding's encoder for a field that the format typed, whatever the file's conventions. */
Encoder *mapping_typed_encoder(Mapping *mapping, const Binding *binding);

/* Fails with FAULT_SETUP, giving the GRANT, unless the role has these privileges. */
MUST_CHECK bool mapping_require(const Mapping *mapping, unsigned privileges, GError **error);

/* Fails with FAULT_SETUP unless a column records each row's file. `purpose` needs it. */
MUST_CHECK bool mapping_require_file_id(const Mapping *mapping, const char *purpose,
                                        GError **error);
