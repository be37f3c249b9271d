#include "load/duplicates.h"

#include "mapping/constants.h"
#include "mapping/survey.h"

#include <inttypes.h>

/* How many earlier files of its name a file may turn out to continue. */
#define NAMESAKES 100

/* What the status table says. */
typedef struct {
    Precedents *found;
    int64_t latest_id;
    int64_t latest_usec;
} Past;

static void past_clear(Past *past)
{
    g_clear_pointer(&past->found, precedents_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Past, past_clear)

static bool look_up(const LoadContext *context, FileLoad *const *files, size_t count, Past *past,
                    GError **error)
{
    const FileKeys *keys[BATCH_MAX_FILES] = {0};
    past_clear(past);
    for (size_t i = 0; i < count; i++)
        keys[i] = &files[i]->fingerprint.keys;

    const Feed *feed = context->feed;
    Search search = {
        /* Only by content can files of one name, that do not continue each other, all be loaded. */
        .namesakes = feed->dedupe == DEDUPE_CONTENT && feed_rules(feed).accumulates ? NAMESAKES : 1,
        /* A retry is refused only for rows that are in the table now. */
        .only_loaded = files[0]->delivery->retry_id != 0,
    };
    past->found = status_find_earlier(context->db, feed->name, keys, count, search, error);
    return past->found != NULL;
}

/* A large file that resembles none before it loads while it is hashed. Any other waits. */
static bool learn_past(const LoadContext *context, FileLoad *const *files, size_t count, Past *past,
                       GError **error)
{
    if (!look_up(context, files, count, past, error))
        return false;

    bool again = false;
    for (size_t i = 0; i < count; i++) {
        Fingerprint *fingerprint = &files[i]->fingerprint;
        if (fingerprint->keys.sha256[0] || ((GArray *)past->found->earlier->pdata[i])->len == 0)
            continue;
        if (!fingerprint_wait(fingerprint, error))
            return false;
        again = true;
    }
    const Feed *feed = context->feed;
    return (!again || look_up(context, files, count, past, error)) &&
           (!feed_rules(feed).overwrites ||
            status_find_latest(context->db, feed->name, &past->latest_id, &past->latest_usec,
                               error));
}

static bool names_give_other_values(const Feed *feed, const char *name, const char *other_name)
{
    for (const Target *target = feed->targets; target < feed->targets + feed->target_count;
         target++)
        for (size_t i = 0; i < target->column_count; i++) {
            const GRegex *from_name = target->columns[i].from_name;
            g_autofree char *value = from_name ? constant_from_name(from_name, name) : NULL;
            g_autofree char *other = from_name ? constant_from_name(from_name, other_name) : NULL;
            if (g_strcmp0(value, other) != 0)
                return true;
        }
    return false;
}

/* Sets *base to the longest earlier file of this name that the file's begins with, or to NULL. */
static bool find_base(FileLoad *file, const Earlier *earlier, size_t count, const Earlier **base,
                      GError **error)
{
    *base = NULL;
    for (const Earlier *other = earlier; other < earlier + count; other++) {
        uint64_t size = (uint64_t)other->size_bytes;
        bool begins = false;
        if (!other->same_name || !other->sha256 || other->status == STATUS_REPLACED ||
            size >= file->delivery->size || (*base && other->size_bytes <= (*base)->size_bytes))
            continue;
        if (!fingerprint_begins_with(&file->fingerprint, size, other->content_key, other->sha256,
                                     &begins, error))
            return false;
        *base = begins ? other : *base;
    }
    return true;
}

static bool measure_growth(const LoadContext *context, FileLoad *file, const Earlier *earlier,
                           size_t count, Relation *relations, Overlap *overlap, GError **error)
{
    const Feed *feed = context->feed;
    const Earlier *base = NULL;
    if (feed_rules(feed).accumulates && feed->dedupe != DEDUPE_NAME &&
        !find_base(file, earlier, count, &base, error))
        return false;
    if (!base)
        return true;

    if (!survey_overlap(&file->input, &context->writers->mapping->read, (uint64_t)base->size_bytes,
                        overlap, error))
        return false;
    if (!overlap->compressed)
        relations[base - earlier].growth = overlap->cut_line ? GROWTH_CUT : GROWTH_WHOLE;
    return true;
}

static char *describe(Action action, const Earlier *earlier, const Relation *relation,
                      const Overlap *overlap)
{
    g_autofree char *name = text_quote(text_of(earlier->file_name));
    g_autofree char *file = g_strdup_printf("file %" PRId64 ", %s", earlier->id, name);
    if (action == ACTION_DUPLICATE && relation->same_bytes)
        return g_strdup_printf("the same content was loaded as %s", file);
    if (action == ACTION_DUPLICATE)
        return g_strdup_printf("this name was loaded as %s (%s)", file,
                               relation->name_only ? "only its name was recorded"
                                                   : "dedupe = \"name\"");
    if (relation->growth == GROWTH_CUT)
        return g_strdup_printf("it continues %s, which ended inside the row on line %" PRId64
                               ", so that row was loaded cut short. Undo that file and retry this "
                               "one, or set resend = \"replace\"",
                               file, overlap->cut_line);
    return g_strdup_printf(
        "this name was loaded with other content as %s. Set resend = \"replace\" if "
        "such a file corrects the earlier one, or dedupe = \"content\" if it adds "
        "to it",
        file);
}

static void apply(FileLoad *file, Action action, const Earlier *earlier, const Relation *relation,
                  const Overlap *overlap)
{
    Outcome *outcome = file->outcome;
    file->action = action;
    if (action == ACTION_CONTINUE) {
        file->skip = overlap->records;
        outcome_add_note(outcome, "continues file %" PRId64 " after its %" PRId64 " rows",
                         earlier->id, file->skip);
    } else if (action == ACTION_REPLACE) {
        outcome_add_note(outcome, "replaces file %" PRId64, earlier->id);
    } else {
        outcome->status = action == ACTION_DUPLICATE ? STATUS_DUPLICATE : STATUS_CONFLICT;
        outcome->duplicate_of = earlier->id;
        outcome->reason = describe(action, earlier, relation, overlap);
    }
}

/* May turn *action into ACTION_LOAD. `earlier` is NULL if it is that already. */
static bool permit_retry(const LoadContext *context, const FileLoad *file, const Earlier *earlier,
                         Action *action, GError **error)
{
    const Feed *feed = context->feed;
    int64_t id = file->delivery->retry_id;
    int64_t newer_id = *action == ACTION_REPLACE && earlier->id > id ? earlier->id : 0;
    if (feed_rules(feed).overwrites &&
        !status_find_newer(context->db, feed->name, id, &newer_id, error))
        return false;
    if (newer_id && !file->delivery->force)
        return error_set(error, FAULT_REFUSED,
                         "file %" PRId64 " would overwrite newer data, from file %" PRId64
                         ". Use --force to do so",
                         id, newer_id);

    if (*action != ACTION_DUPLICATE && *action != ACTION_CONFLICT)
        return true;
    if (feed_rules(feed).accumulates && !file->delivery->force)
        return error_set(error, FAULT_REFUSED,
                         "file %" PRId64 " could double rows of file %" PRId64
                         ", which has the same %s. Undo that file first, or use --force",
                         id, earlier->id, earlier->same_name ? "name" : "content");
    *action = ACTION_LOAD;
    return true;
}

static bool decide(const LoadContext *context, FileLoad *file, const GArray *found,
                   int64_t latest_id, GError **error)
{
    const Feed *feed = context->feed;
    const Earlier *earlier = (const Earlier *)(const void *)found->data;
    g_autofree Relation *relations = g_new(Relation, found->len);
    Overlap overlap = {0};
    for (guint i = 0; i < found->len; i++) {
        relations[i] = (Relation){
            .same_name = earlier[i].same_name,
            .same_bytes = g_strcmp0(earlier[i].sha256, file->fingerprint.keys.sha256) == 0,
            .name_only = !earlier[i].sha256,
            .no_rows = earlier[i].rows_read == 0,
            .other_values =
                names_give_other_values(feed, file->delivery->name, earlier[i].file_name),
            .loaded_since = earlier[i].id != latest_id,
        };
        file->after_usec = MAX(file->after_usec, earlier[i].finished_usec);
    }
    if (!measure_growth(context, file, earlier, found->len, relations, &overlap, error))
        return false;

    Decision decision = dedupe_decide(feed, relations, found->len);
    const Earlier *cause = decision.action == ACTION_LOAD ? NULL : &earlier[decision.because];
    if (file->delivery->retry_id && !permit_retry(context, file, cause, &decision.action, error))
        return false;
    if (decision.action != ACTION_LOAD)
        apply(file, decision.action, cause, &relations[decision.because], &overlap);
    return true;
}

bool duplicates_find(const LoadContext *context, FileLoad *const *files, size_t count,
                     GError **error)
{
    g_auto(Past) past = {0};
    if (count && !learn_past(context, files, count, &past, error))
        return false;

    for (size_t i = 0; i < count; i++) {
        files[i]->after_usec = past.latest_usec;
        if (!decide(context, files[i], past.found->earlier->pdata[i], past.latest_id, error))
            return false;
        if (files[i]->outcome->status == STATUS_LOADED)
            past.latest_id = files[i]->outcome->id;
    }
    return true;
}
