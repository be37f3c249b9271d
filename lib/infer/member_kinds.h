/* A sample zip of several files > a table for each kind of file in it. */
#pragma once

#include "infer/inference.h"

/* Files whose names differ only in a long number, such as a date, are of one kind. */
typedef struct {
    char *glob;
    char *name;           /* for its table, and no other's */
    Inference *inference; /* NULL if such files are not data, as a README is not */
} MemberKind;

/* Sets *kinds to an array of them, which the caller unrefs; or to NULL if the sample is no zip of
 * several files, or the feed already has a `member`. */
MUST_CHECK bool infer_from_zip(const Input *input, const Feed *feed, GPtrArray **kinds,
                               GError **error);
