/* Second readers, which run through a file to learn what the first cannot wait for. */
#pragma once

#include "mapping/plan.h"

typedef struct {
    Input input;
    const ReadOptions *options;
    Reader *reader;
    uint64_t unchecked_bytes; /* read since the last look at stop_fd */
    Buffer scratch;
    bool finished;
} Survey;

void survey_clear(Survey *survey);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

/* As reader_next, from the file's first record. It heeds the input's stop_fd. */
MUST_CHECK ReadStep survey_next(Survey *survey, Record *record, GError **error);

/* Shows the record to the encoders, for the sake of what it proves. */
void survey_weigh(Survey *survey, const Plan *plan, const Record *record);

/* Reads on until one more convention is proven, or the file ends and `finished` is set. */
MUST_CHECK bool survey_advance(Survey *survey, const Plan *plan, Conventions *conventions,
                               GError **error);

MUST_CHECK bool survey_count_records(const Input *input, const ReadOptions *options, int64_t *count,
                                     GError **error);
