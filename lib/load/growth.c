/* An earlier file's records are read from the new file itself, if the stored hash proves that its
 * first bytes are that file. Otherwise, as for a compressed file or one with a footer, they are
 * read from the archive. */
#include "load/growth.h"

#include "base/fd.h"
#include "mapping/survey.h"

#include <fcntl.h>
#include <sys/stat.h>

/* How two runs of records diverge. */
typedef enum {
    DIVERGENCE_NONE = 0,
    DIVERGENCE_LONGER = 1,  /* the new file goes on */
    DIVERGENCE_SHORTER = 2, /* the earlier one does */
    DIVERGENCE_CUT = 4,     /* one ends in a record that is the start of the other's */
    DIVERGENCE_DIFFER = 8,
    DIVERGENCE_UNREADABLE = 16, /* the earlier file cannot be read with today's settings */
} Divergence;

/* The file to measure. */
typedef struct {
    const LoadContext *context;
    FileLoad *file;
    bool mended;
    int64_t first_record_key;
} NewFile;

/* One file's records for one target. */
typedef struct {
    Survey survey;
    Record record;
    GError *error;
} RecordCursor;

static void record_cursor_clear(RecordCursor *cursor)
{
    survey_clear(&cursor->survey);
    g_clear_error(&cursor->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RecordCursor, record_cursor_clear)

/* Returns whether there is a record. An optional target may find nothing. */
static bool advance(RecordCursor *cursor)
{
    ReadStep step = survey_next(&cursor->survey, &cursor->record, &cursor->error);
    if (cursor->error && error_failure(cursor->error) == FAILURE_NOT_FOUND)
        g_clear_error(&cursor->error);
    return step == READ_RECORD;
}

/* Any other target takes the whole file again, and is none the worse. */
static bool could_double(const NewFile *new_file, size_t target)
{
    const ModeRules *rules = target_rules(&new_file->context->feed->targets[target]);
    return rules->accumulates || (new_file->mended && rules->deletes);
}

static bool have_same_header(const Layout *a, const Layout *b)
{
    for (size_t i = 0; a->field_count == b->field_count && i < a->field_count; i++)
        if (a->header && b->header && !g_str_equal(a->header[i], b->header[i]))
            return false;
    return a->field_count == b->field_count && a->carried_count == b->carried_count;
}

/* A field can come from outside its record's text, as a parent's does. */
static bool are_same_record(const Record *a, const Record *b, size_t field_count)
{
    for (size_t i = 0; !a->problem && !b->problem && i < field_count; i++)
        if (!text_equal(a->fields[i].text, b->fields[i].text))
            return false;
    return text_equal(a->raw, b->raw);
}

static Divergence diverge_at_record(RecordCursor *ours, RecordCursor *theirs)
{
    Text a = ours->record.raw;
    Text b = theirs->record.raw;
    bool is_start = a.length != b.length && memcmp(a.data, b.data, MIN(a.length, b.length)) == 0;
    return is_start && !advance(a.length < b.length ? ours : theirs) ? DIVERGENCE_CUT
                                                                     : DIVERGENCE_DIFFER;
}

/* Counts the records in common. It leaves any error in the cursors. */
static Divergence read_until_divergence(RecordCursor *ours, RecordCursor *theirs, int64_t *records,
                                        int64_t *line)
{
    for (;; ++*records) {
        bool we_go_on = advance(ours);
        bool they_go_on = advance(theirs);
        if (they_go_on)
            *line = place_line(theirs->record.place);
        if (!we_go_on || !they_go_on)
            return we_go_on ? DIVERGENCE_LONGER : they_go_on ? DIVERGENCE_SHORTER : DIVERGENCE_NONE;

        const Layout *layout = reader_layout(ours->survey.reader);
        if (*records == 0 && !have_same_header(layout, reader_layout(theirs->survey.reader)))
            return DIVERGENCE_DIFFER;
        if (!are_same_record(&ours->record, &theirs->record,
                             layout->field_count + layout->carried_count))
            return diverge_at_record(ours, theirs);
    }
}

/* Fills the common counts, and sets *divergences to how the two diverge in any target. */
static bool compare(const NewFile *new_file, const Input *earlier, CommonStart *common,
                    unsigned *divergences, GError **error)
{
    const LoadContext *context = new_file->context;
    *divergences = DIVERGENCE_NONE;
    for (size_t i = 0; i < context->feed->target_count && *divergences < DIVERGENCE_DIFFER; i++) {
        if (!could_double(new_file, i))
            continue;
        const ReadOptions *options = &context->writers[i].mapping->read;
        g_auto(RecordCursor) ours = {{new_file->file->input, options}};
        g_auto(RecordCursor) theirs = {{*earlier, options}};
        *divergences |=
            read_until_divergence(&ours, &theirs, &common->records[i], &common->cut_line);
        common->record_total += common->records[i];

        if (error_is(theirs.error, FAULT_FILE)) {
            *divergences |= DIVERGENCE_UNREADABLE;
            g_clear_error(&theirs.error);
        }
        if (ours.error || theirs.error) {
            g_propagate_error(error, g_error_copy(ours.error ? ours.error : theirs.error));
            return false;
        }
    }
    return true;
}

static bool measure_against_own_start(const NewFile *new_file, CommonStart *common, GError **error)
{
    Input start = new_file->file->input;
    start.size = (uint64_t)common->earlier->size_bytes;
    unsigned divergences = 0;
    if (!compare(new_file, &start, common, &divergences, error))
        return false;
    common->growth = divergences & DIVERGENCE_UNREADABLE ? GROWTH_UNCLEAR
                     : divergences > DIVERGENCE_LONGER   ? GROWTH_CUT
                                                         : GROWTH_WHOLE;
    return true;
}

static Growth growth_of(const NewFile *new_file, unsigned divergences, const CommonStart *common)
{
    if (divergences & DIVERGENCE_UNREADABLE)
        return GROWTH_UNCLEAR;
    if (divergences == DIVERGENCE_LONGER && (common->record_total || !common->earlier->rows_read))
        return GROWTH_WHOLE;
    if (common->record_total == 0 || divergences & DIVERGENCE_DIFFER)
        return GROWTH_NONE;

    /* The file may have news for a target that was not compared. */
    for (size_t i = 0; i < new_file->context->feed->target_count; i++)
        if (!could_double(new_file, i))
            return divergences == DIVERGENCE_NONE ? GROWTH_WHOLE : GROWTH_UNCLEAR;
    return divergences == DIVERGENCE_NONE || divergences == DIVERGENCE_SHORTER ? GROWTH_START
                                                                               : GROWTH_UNCLEAR;
}

/* Leaves GROWTH_UNCLEAR unless these are the bytes that were loaded. */
static bool measure_against_content(const NewFile *new_file, Content *archived, CommonStart *common,
                                    GError **error)
{
    const Feed *feed = new_file->context->feed;
    const Earlier *earlier = common->earlier;
    g_autoptr(Keyring) keyring = NULL;
    if (!content_decrypt(archived, feed, &keyring, error))
        return false;
    if (archived->input.size != (uint64_t)earlier->size_bytes)
        return true;

    Fingerprint plaintext = {.fd = archived->input.fd, .stop_fd = archived->input.stop_fd};
    unsigned divergences = 0;
    if (!content_convert(archived, feed, error) ||
        !compare(new_file, &archived->input, common, &divergences, error))
        return false;

    /* Hashing costs a whole reading, which a file that differs from its first record is spared. */
    Growth growth = growth_of(new_file, divergences, common);
    bool intact = growth == GROWTH_NONE && common->record_total == 0;
    if (!intact && !fingerprint_begins_with(&plaintext, (uint64_t)earlier->size_bytes,
                                            earlier->content_key, earlier->sha256, &intact, error))
        return false;
    common->growth = intact ? growth : GROWTH_UNCLEAR;
    return true;
}

/* A file moves to the archive only after its batch, which may be at any moment. */
static int open_earlier(const LoadHooks *hooks, const Earlier *earlier)
{
    int fd = earlier->path ? open(earlier->path, OPEN_UNTRUSTED) : -1;
    if (fd >= 0 || !earlier->path || !earlier->claim_id || !hooks->open_claimed)
        return fd;
    fd = hooks->open_claimed(hooks->context, earlier->claim_id);
    return fd >= 0 ? fd : open(earlier->path, OPEN_UNTRUSTED);
}

static bool measure_against_archive(const NewFile *new_file, CommonStart *common, GError **error)
{
    const LoadContext *context = new_file->context;
    g_auto(Fd) fd = open_earlier(context->hooks, common->earlier);
    struct stat status;
    common->growth = GROWTH_UNCLEAR;
    if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
        return true;

    const char *name =
        common->earlier->is_variant ? common->earlier->file_name : new_file->file->delivery->name;
    g_auto(Content) archived =
        content_of(context->feed, fd, (uint64_t)status.st_size, name, context->stop_fd);
    g_autoptr(GError) cause = NULL;
    return measure_against_content(new_file, &archived, common, &cause) ||
           error_is(cause, FAULT_FILE) || error_pass(error, &cause);
}

static bool measure(const NewFile *new_file, bool is_latest, CommonStart *common, GError **error)
{
    const Earlier *earlier = common->earlier;
    Fingerprint *fingerprint = &new_file->file->fingerprint;
    bool begins = false;
    if (!new_file->context->feed->convert && (uint64_t)earlier->size_bytes < fingerprint->size &&
        !fingerprint_begins_with(fingerprint, (uint64_t)earlier->size_bytes, earlier->content_key,
                                 earlier->sha256, &begins, error))
        return false;
    if (begins)
        return measure_against_own_start(new_file, common, error);
    if (earlier->first_record_key && earlier->first_record_key != new_file->first_record_key)
        return true;
    if (!measure_against_archive(new_file, common, error))
        return false;

    /* Archives are cleaned out, so doubt about an old file must not stop every later one. */
    if (common->growth == GROWTH_UNCLEAR && !common->record_total &&
        !(is_latest && earlier->first_record_key))
        common->growth = GROWTH_NONE;
    return true;
}

/* The key that loading the file would store. */
static bool read_first_record_key(NewFile *new_file, GError **error)
{
    const LoadContext *context = new_file->context;
    for (size_t i = 0; i < context->feed->target_count && !new_file->first_record_key; i++) {
        g_auto(RecordCursor) cursor = {{new_file->file->input, &context->writers[i].mapping->read}};
        if (target_rules(&context->feed->targets[i])->accumulates && advance(&cursor))
            new_file->first_record_key = fingerprint_record(cursor.record.raw);
        if (cursor.error)
            return error_pass(error, &cursor.error);
    }
    return true;
}

void common_start_clear(CommonStart *common)
{
    g_free(common->records);
    *common = (CommonStart){0};
}

bool growth_measure(const LoadContext *context, FileLoad *file, bool mended,
                    const GPtrArray *candidates, CommonStart *common, GError **error)
{
    NewFile new_file = {context, file, mended, 0};
    if (candidates->len && !read_first_record_key(&new_file, error))
        return false;

    for (guint i = 0; i < candidates->len && common->growth < GROWTH_START; i++) {
        const Earlier *earlier = candidates->pdata[i];
        if (common->earlier && earlier->rows_read >= 0 &&
            earlier->rows_read <= common->record_total)
            continue;
        g_auto(CommonStart) found = {.earlier = earlier,
                                     .records = g_new0(int64_t, context->feed->target_count)};
        if (!measure(&new_file, i == 0, &found, error))
            return false;
        bool is_longer = !common->earlier ||
                         found.record_total + (found.growth == GROWTH_CUT) > common->record_total;
        if (found.growth >= GROWTH_START || (found.growth != GROWTH_NONE && is_longer)) {
            common_start_clear(common);
            *common = found;
            common->first_record_key = new_file.first_record_key;
            found.records = NULL;
        }
    }
    return true;
}
