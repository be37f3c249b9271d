/* A file's records, held against those of the loaded files of its name. */
#pragma once

#include "load/file_load.h"

/* What the file has in common with one earlier file. */
typedef struct {
    Growth growth;
    const Earlier *earlier; /* NULL with GROWTH_NONE */
    int64_t *records;       /* for each target, how many the two begin with */
    int64_t record_total;
    int64_t cut_line;         /* with GROWTH_CUT: the record in which the earlier file ended */
    int64_t first_record_key; /* the file's own */
} CommonStart;

void common_start_clear(CommonStart *common);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CommonStart, common_start_clear)

/* Finds the candidate that begins with the file or, failing that, the longest that the file begins
 * with. `candidates` holds Earlier pointers, the latest first. `mended` is for a mended rejects
 * file. */
MUST_CHECK bool growth_measure(const LoadContext *context, FileLoad *file, bool mended,
                               const GPtrArray *candidates, CommonStart *common, GError **error);
