#include "mapping/clock_changes.h"

#include "value/calendar.h"
#include "value/temporal.h"

/* Rows that follow each other with times in one repeated hour, and their neighbours. Times are
 * local, and NO_TIME where there is none. */
typedef struct {
    int64_t first_row; /* an ordinal */
    int64_t row_count;
    int64_t first_time;
    int64_t last_time;
    int64_t before;
    int64_t after;
    int64_t after_count; /* rows with the time `after`, counted only as far as is needed */
    int64_t rises;
    int64_t falls;
    int64_t rise_row; /* of the latest */
    int64_t fall_row;
    bool steady; /* each time, from `before` on, is the same step from the last */
} Run;

struct ClockChanges {
    const Plan *plan;
    const ColumnSource *source;
    Survey survey;
    int64_t run_end;     /* the ordinal after the run that was examined last */
    int64_t early_first; /* its rows from this one to before `early_end` are of the earlier pass */
    int64_t early_end;
    bool either_pass; /* nothing shows in which pass that run lies */
    GHashTable *keys; /* a key's hash, to the time as it was written */
};

ClockChanges *clock_changes_new(const Survey *start, const Plan *plan, const ColumnSource *source)
{
    ClockChanges changes = {plan, source, *start, .keys = g_hash_table_new(NULL, NULL)};
    return g_memdup2(&changes, sizeof changes);
}

void clock_changes_free(ClockChanges *changes)
{
    survey_clear(&changes->survey);
    g_hash_table_unref(changes->keys);
    g_free(changes);
}

static void run_add(Run *run, int64_t row, int64_t time)
{
    if (time > run->last_time) {
        run->rises++;
        run->rise_row = row;
    } else if (time < run->last_time) {
        run->falls++;
        run->fall_row = row;
    }
    run->steady = run->steady && time - run->last_time == run->first_time - run->before;
    run->last_time = time;
    run->row_count = row - run->first_row + 1;
}

/* Reads ahead to the end of the run, which has its first row. */
static bool read_run(ClockChanges *changes, Encoder *encoder, Run *run, GError **error)
{
    Record record;
    ReadStep step = READ_RECORD;
    while ((step = survey_next(&changes->survey, &record, error)) == READ_RECORD) {
        if (record.ordinal <= run->first_row || record.problem)
            continue;
        bool repeats = false;
        Text text = record.fields[changes->source->field].text;
        int64_t time = temporal_read_local(encoder, text, &repeats);
        if (time == NO_TIME)
            continue;
        if (!run->after_count && repeats && ABS(time - run->first_time) < USEC_PER_DAY) {
            run_add(run, record.ordinal, time);
            continue;
        }
        if (!run->after_count)
            run->after = time;
        if (time != run->after || repeats || run->after_count++ > run->row_count)
            break;
    }
    return step != READ_ERROR;
}

/* 1 if the rows go forward in time, -1 if they go back, and 0 if that is not clear. */
static int direction_of(const Run *run)
{
    int entry = run->before == NO_TIME ? 0 : run->before < run->first_time ? 1 : -1;
    int exit = run->after == NO_TIME ? 0 : run->after > run->last_time ? 1 : -1;
    if (entry || exit)
        return entry * exit < 0 ? 0 : entry ? entry : exit;
    return (run->rises > run->falls) - (run->rises < run->falls);
}

/* The row with which the second pass begins, or 0 if the order does not show one. */
static int64_t find_second_pass(const Run *run, int direction, int64_t repeat_usec)
{
    if ((direction > 0 ? run->falls : run->rises) == 1)
        return direction > 0 ? run->fall_row : run->rise_row;

    /* Hourly rows: the hour has twice as many as the next. */
    if (run->rises + run->falls == 0 && run->after == run->last_time + direction * repeat_usec &&
        run->row_count == 2 * run->after_count)
        return run->first_row + run->after_count;

    /* A series that ends in its first pass: the next file will have the second. */
    bool ends_early = run->after == NO_TIME && run->steady &&
                      (run->rises > 0 || run->before == run->first_time - repeat_usec);
    return ends_early ? run->first_row + run->row_count : 0;
}

/* Whether a neighbour of the run shows that the rows are a series that stops in the repeated
 * hour. */
static bool precedes(int64_t neighbour, const Run *run)
{
    return neighbour == NO_TIME ||
           (neighbour < run->first_time && run->first_time - neighbour <= USEC_PER_DAY);
}

static bool examine_run(ClockChanges *changes, Encoder *encoder, int64_t row, GError **error)
{
    const ClockChange *change = &encoder->clock_change;
    Run run = {row,
               1,
               change->written_usec,
               change->written_usec,
               change->previous_usec,
               NO_TIME,
               .steady = change->previous_usec != NO_TIME};

    changes->either_pass = false;
    /* Times in no order are not worth a second reading of the file. */
    if (run.before != NO_TIME && ABS(run.first_time - run.before) > USEC_PER_DAY)
        return true;
    if (!read_run(changes, encoder, &run, error))
        return false;
    int direction = direction_of(&run);
    int64_t second = direction ? find_second_pass(&run, direction, change->repeat_usec) : 0;
    changes->run_end = run.first_row + run.row_count;
    changes->early_first = direction > 0 ? run.first_row : second;
    changes->early_end = direction > 0 || !second ? second : changes->run_end;
    changes->either_pass = !second && precedes(run.before, &run) && precedes(run.after, &run);
    return true;
}

/* FNV-1a. */
static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static bool key_collides(ClockChanges *changes, const ClockChange *change, const Record *record,
                         uint64_t stored)
{
    uint64_t key = hash_bytes(UINT64_C(0xcbf29ce484222325), &stored, sizeof stored);
    for (size_t i = 0; i < changes->plan->key_count; i++) {
        const ColumnSource *source = &changes->plan->sources[i];
        if (source == changes->source)
            continue;
        Text text = source->field == NO_FIELD ? text_of("") : record->fields[source->field].text;
        key = hash_bytes(hash_bytes(key, &text.length, sizeof text.length), text.data, text.length);
    }
    void *written = GSIZE_TO_POINTER(change->written_usec);
    void *earlier = NULL;
    if (g_hash_table_lookup_extended(changes->keys, GSIZE_TO_POINTER(key), NULL, &earlier))
        return change->repeat_usec || earlier != written;
    g_hash_table_insert(changes->keys, GSIZE_TO_POINTER(key), written);
    return false;
}

bool clock_changes_resolve(ClockChanges *changes, Encoder *encoder, const Record *record,
                           Buffer *out, bool *collides, GError **error)
{
    const ClockChange *change = &encoder->clock_change;
    int64_t row = record->ordinal;
    if (change->repeat_usec && row >= changes->run_end &&
        !examine_run(changes, encoder, row, error))
        return false;

    uint64_t stored = 0;
    out->length -= sizeof stored;
    memcpy(&stored, out->data + out->length, sizeof stored);
    stored = be64toh(stored);
    if (row >= changes->early_first && row < changes->early_end)
        stored -= (uint64_t)change->repeat_usec;
    buffer_append_64(out, stored);
    *collides =
        changes->source->binding->key_place && ((change->repeat_usec && changes->either_pass) ||
                                                key_collides(changes, change, record, stored));
    return true;
}
