/* Second readers, which run through a file to learn what the first cannot wait for. */
#pragma once

#include "load/loader.h"
#include "load/plan.h"

/* A file, and what it takes to read it again. */
typedef struct {
    const Delivery *delivery;
    const ReadOptions *options;
    int stop_fd;
} Input;

typedef struct {
    Input input;
    Reader *reader;
    uint64_t unchecked_bytes; /* read since the last look at stop_fd */
    Buffer scratch;
    bool finished;
} Survey;

void survey_clear(Survey *survey);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

/* Shows the record to the encoders, for the sake of what it proves. */
void survey_weigh(Survey *survey, const Plan *plan, const Record *record);

/* Reads on until one more convention is proven, or the file ends and `finished` is set. */
MUST_CHECK bool survey_advance(Survey *survey, const Plan *plan, Conventions *conventions,
                               GError **error);

MUST_CHECK bool survey_count_records(Input input, int64_t *count, GError **error);

typedef struct {
    bool compressed;
    int64_t records;  /* that the file and its first bytes have in common */
    int64_t cut_line; /* the record in which those bytes end, or 0 if they end between two */
} Overlap;

/* Compares the file's records with those that its first `size` bytes gave. */
MUST_CHECK bool survey_overlap(Input input, uint64_t size, Overlap *overlap, GError **error);
