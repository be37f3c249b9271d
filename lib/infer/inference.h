/* A sample file > the columns and the settings of a table and a feed that load it. */
#pragma once

#include "base/error.h"
#include "infer/type_guess.h"
#include "input/input.h"
#include "model/feed.h"

typedef struct {
    GPtrArray *columns; /* of InferredColumn */
    char *file_id_name; /* "file_id", unless the file has such a column */
    char *delimiter;    /* or NULL */
    char *records;      /* the path to the rows of JSON or XML, or NULL */
    int64_t header_line;
    bool header_looks_like_data;
    int64_t row_count;
    DecimalMark decimal_mark; /* as given, or as the sample proves; or unknown */
    DateOrder date_order;
} Inference;

/* Reads the whole sample, perhaps twice, by the settings that the feed has so far. Fails with
 * FAULT_FILE if no feed could load it. */
Inference *infer_from_sample(const Input *input, const Feed *feed, GError **error);

/* Reads only as far as the header, so the columns have their names and nothing more. */
Inference *infer_from_header(const Input *input, const Feed *feed, GError **error);

void inference_free(Inference *inference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inference, inference_free)

/* Names the columns, which have their headers and positions, and the column for the file's id. */
void infer_column_names(Inference *inference);
