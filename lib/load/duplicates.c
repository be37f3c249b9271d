#include "load/duplicates.h"

#include "ledger/amend.h"
#include "ledger/lineage.h"
#include "load/growth.h"
#include "mapping/constants.h"

#include <inttypes.h>

/* How many earlier files of its name a file is compared with. */
#define NAMESAKES 100

/* What the status table says. */
typedef struct {
    EarlierFiles *found;
    int64_t latest_id; /* of the feed's latest load but for mended files, if the mode overwrites */
    int64_t latest_usec;
} EarlierLoads;

static void earlier_loads_clear(EarlierLoads *loads)
{
    g_clear_pointer(&loads->found, earlier_files_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EarlierLoads, earlier_loads_clear)

/* One file, held against the earlier ones that bear on it. */
typedef struct {
    const LoadContext *context;
    FileLoad *file;
    RejectsOrigin origin;
    DedupeRules rules;
    GPtrArray *earlier;  /* of Earlier */
    Relation *relations; /* one for each */
    CommonStart common;
    GArray *ancestors; /* of the common earlier file */
    int64_t undone_id; /* one of those that is no longer loaded, or 0 */
} Comparison;

static void forget_relations(Comparison *comparison)
{
    g_clear_pointer(&comparison->earlier, g_ptr_array_unref);
    g_clear_pointer(&comparison->relations, g_free);
    common_start_clear(&comparison->common);
    g_clear_pointer(&comparison->ancestors, g_array_unref);
    comparison->undone_id = 0;
}

static void comparison_clear(Comparison *comparison)
{
    rejects_origin_clear(&comparison->origin);
    forget_relations(comparison);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Comparison, comparison_clear)

/* Asking the status table. */

static bool may_grow(const Feed *feed, const FileLoad *file)
{
    DedupeRules rules = dedupe_rules(feed, file->may_mend);
    return rules.accumulates && rules.dedupe != DEDUPE_NAME;
}

static bool look_up(const LoadContext *context, FileLoad *const *files, size_t count,
                    bool compressed, EarlierLoads *loads, GError **error)
{
    const Feed *feed = context->feed;
    const FileKeys *keys[BATCH_MAX_FILES] = {0};
    bool grows = may_grow(feed, files[0]);
    g_autoptr(GArray) variants = g_array_new(FALSE, FALSE, sizeof(Variant));
    for (size_t i = 0; i < count; i++) {
        keys[i] = &files[i]->fingerprint.keys;
        if (grows)
            fingerprint_list_variants(keys[i], files[i]->delivery->name, i, compressed, variants);
    }
    EarlierFilter filter = {
        .namesakes = grows ? NAMESAKES : 1,
        /* A retry is refused only for rows that are in the table now. */
        .only_loaded = files[0]->delivery->retry_id != 0 || files[0]->delivery->in_place,
        .variants = (const Variant *)(void *)variants->data,
        .variant_count = variants->len,
    };
    earlier_loads_clear(loads);
    loads->found = status_find_earlier(context->db, feed->name, keys, count, filter, error);
    return loads->found != NULL;
}

/* A feed of plain files is spared the search under compressed names. A large file that resembles
 * none before it loads while it is hashed, and any other waits. */
static bool find_earlier_loads(const LoadContext *context, FileLoad *const *files, size_t count,
                               EarlierLoads *loads, GError **error)
{
    const Feed *feed = context->feed;
    const FileKeys *first = &files[0]->fingerprint.keys;
    bool compressed = !g_str_equal(first->name_key, first->plain_key);
    if (!look_up(context, files, count, compressed, loads, error))
        return false;
    if (!compressed && loads->found->had_compressed && may_grow(feed, files[0])) {
        compressed = true;
        if (!look_up(context, files, count, compressed, loads, error))
            return false;
    }

    bool again = false;
    for (size_t i = 0; i < count; i++) {
        Fingerprint *fingerprint = &files[i]->fingerprint;
        if (fingerprint->keys.sha256[0] || ((GArray *)loads->found->earlier->pdata[i])->len == 0)
            continue;
        if (!fingerprint_wait(fingerprint, error))
            return false;
        again = true;
    }
    return (!again || look_up(context, files, count, compressed, loads, error)) &&
           (!feed_rules(feed).overwrites ||
            status_find_latest(context->db, feed->name, &loads->latest_id, &loads->latest_usec,
                               error));
}

/* The origin's lock keeps it from being undone or replaced meanwhile, so its row is read again. */
static bool find_origin(Comparison *comparison, GError **error)
{
    const LoadContext *context = comparison->context;
    const char *feed = context->feed->name;
    const char *name = comparison->file->delivery->name;
    RejectsOrigin *origin = &comparison->origin;
    if (!lineage_may_mend(name))
        return true;
    if (!lineage_find_origin(context->db, feed, name, origin, error))
        return false;
    return !origin->id || context->dry_run ||
           (amend_lock_file(context->db, feed, origin->id, error) &&
            lineage_find_origin(context->db, feed, name, origin, error));
}

/* Relating the file to each earlier one. */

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

static void relate(Comparison *comparison, const GArray *found, int64_t latest_id)
{
    const Feed *feed = comparison->context->feed;
    FileLoad *file = comparison->file;
    forget_relations(comparison);
    comparison->earlier = g_ptr_array_new();
    comparison->relations = g_new(Relation, found->len);
    for (guint i = 0; i < found->len; i++) {
        Earlier *earlier = &g_array_index(found, Earlier, i);
        Relation relation = {
            .same_name = earlier->same_name,
            .variant = earlier->is_variant,
            .by_rotation = earlier->by_rotation,
            .same_bytes = g_strcmp0(earlier->sha256, file->fingerprint.keys.sha256) == 0,
            .name_only = !earlier->sha256,
            .no_rows = earlier->rows_read == 0,
            .other_values = names_give_other_values(feed, file->delivery->name, earlier->file_name),
            .loaded_since = earlier->id != latest_id,
            .withdrawn = earlier->status != STATUS_LOADED,
        };
        file->after_usec = MAX(file->after_usec, earlier->finished_usec);

        /* Each delivery of one name leaves rejects under one name, and each may be mended. */
        bool doubles = relation.same_bytes && !relation.withdrawn && !feed_rules(feed).overwrites;
        if (earlier->finished_usec <= comparison->origin.rejected_usec && !doubles)
            continue;
        comparison->relations[comparison->earlier->len] = relation;
        g_ptr_array_add(comparison->earlier, earlier);
    }
}

static bool is_longer(const Earlier *a, const Earlier *b)
{
    return a->rows_read < 0 || b->rows_read < 0 ? a->size_bytes > b->size_bytes
                                                : a->rows_read > b->rows_read;
}

/* Sets *passed if `later` passed over the rows of file `id`, which may be 0, and so lacks them. */
static bool check_passed_over(const Comparison *comparison, const Earlier *later, int64_t id,
                              bool *passed, GError **error)
{
    g_autoptr(GArray) ancestors =
        id ? lineage_find_ancestors(comparison->context->db, later->id, error) : NULL;
    for (guint i = 0; ancestors && i < ancestors->len; i++)
        *passed |= g_array_index(ancestors, Ancestor, i).id == id;
    return !id || ancestors;
}

static bool is_comparable(const Relation *relation)
{
    return !relation->name_only && !relation->withdrawn &&
           (relation->same_name ||
            (relation->variant && !relation->no_rows && !relation->other_values));
}

static int compare_latest_first(const void *a, const void *b)
{
    int64_t left = (*(const Earlier *const *)a)->finished_usec;
    int64_t right = (*(const Earlier *const *)b)->finished_usec;
    return (left < right) - (left > right);
}

/* With `resend`, the next file of the log's name deletes the rows that a rotation passed over. */
static bool follows_rotations(DedupeRules rules)
{
    return rules.resend != RESEND_REPLACE || rules.dedupe == DEDUPE_CONTENT;
}

/* Once a name stands for one file with rows, a variant counts only as a later part of that file. */
static bool add_variants(const Comparison *comparison, GPtrArray *candidates, GError **error)
{
    const Earlier *namesake = candidates->len ? candidates->pdata[0] : NULL;
    bool is_taken = namesake && namesake->rows_read && comparison->rules.dedupe != DEDUPE_CONTENT;
    for (guint i = 0; i < comparison->earlier->len; i++) {
        Earlier *earlier = comparison->earlier->pdata[i];
        bool continues = false;
        if (!earlier->is_variant || !is_comparable(&comparison->relations[i]) ||
            (earlier->by_rotation && (earlier->passed || !follows_rotations(comparison->rules))))
            continue;
        if (!is_taken)
            g_ptr_array_add(candidates, earlier);
        else if (!check_passed_over(comparison, earlier, namesake->id, &continues, error))
            return false;
        if (continues && is_longer(earlier, candidates->pdata[0]))
            candidates->pdata[0] = earlier;
    }
    g_ptr_array_sort(candidates, compare_latest_first);
    return true;
}

/* By content, one name has many files. Otherwise it has one, which is the longest of its parts. */
static bool list_candidates(const Comparison *comparison, GPtrArray *candidates, GError **error)
{
    for (guint i = 0; i < comparison->earlier->len; i++) {
        Earlier *earlier = comparison->earlier->pdata[i];
        Relation *relation = &comparison->relations[i];
        if (is_comparable(relation) &&
            !check_passed_over(comparison, earlier, comparison->file->delivery->retry_id,
                               &relation->withdrawn, error))
            return false;
        if (!relation->same_name || !is_comparable(relation))
            continue;
        if (comparison->rules.dedupe == DEDUPE_CONTENT || candidates->len == 0)
            g_ptr_array_add(candidates, earlier);
        else if (is_longer(earlier, candidates->pdata[0]))
            candidates->pdata[0] = earlier;
    }
    return add_variants(comparison, candidates, error);
}

/* Files that are numbered or dated may well begin with one row by chance. */
static bool may_be_chance(const CommonStart *common)
{
    bool was_empty = common->growth == GROWTH_WHOLE && common->record_total == 0;
    return common->earlier->by_rotation && common->record_total <= 1 && !was_empty;
}

static bool relate_growth(Comparison *comparison, GError **error)
{
    const LoadContext *context = comparison->context;
    CommonStart *common = &comparison->common;
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    if (!list_candidates(comparison, candidates, error) ||
        !growth_measure(context, comparison->file, comparison->origin.id != 0, candidates, common,
                        error))
        return false;

    guint index = 0;
    if (!g_ptr_array_find(comparison->earlier, common->earlier, &index))
        return true;
    GArray *ancestors = lineage_find_ancestors(context->db, common->earlier->id, error);
    if (!(comparison->ancestors = ancestors))
        return false;
    for (guint i = 0; i < ancestors->len; i++)
        if (!g_array_index(ancestors, Ancestor, i).loaded)
            comparison->undone_id = g_array_index(ancestors, Ancestor, i).id;
    comparison->relations[index].growth = may_be_chance(common) ? GROWTH_UNCLEAR : common->growth;
    comparison->relations[index].grown = ancestors->len > 0;
    comparison->relations[index].incomplete = comparison->undone_id != 0;
    return true;
}

/* Records are compared only where names and bytes leave it open. */
static bool decide(Comparison *comparison, Decision *decision, GError **error)
{
    DedupeRules rules = comparison->rules;
    size_t count = comparison->earlier->len;
    *decision = dedupe_decide(rules, comparison->relations, count);
    if (!count || !rules.accumulates || decision->action == ACTION_DUPLICATE)
        return true;
    if (!relate_growth(comparison, error))
        return false;
    *decision = dedupe_decide(rules, comparison->relations, count);
    return true;
}

/* The file that this one seems to continue may have been continued under names that this one's does
 * not lead to. Sets *again if that, or a first row that is usual in the feed, changes the picture.
 */
static bool look_further(const Comparison *comparison, GArray *found, bool *again, GError **error)
{
    const LoadContext *context = comparison->context;
    const char *feed = context->feed->name;
    const CommonStart *common = &comparison->common;
    const Earlier *earlier = common->earlier;
    *again = false;
    if (!earlier || earlier->passed)
        return true;

    if (may_be_chance(common) && !status_check_usual_start(context->db, feed, earlier->id,
                                                           common->first_record_key, again, error))
        return false;

    /* Two rotations of one log share no name to lock, so they lock its content. */
    FileKeys keys = comparison->file->fingerprint.keys;
    keys.content_key = earlier->content_key;
    if (!*again && earlier->by_rotation && !context->dry_run &&
        !amend_lock_keys(context->db, feed, &keys, error))
        return false;

    size_t index = (size_t)(earlier - &g_array_index(found, Earlier, 0));
    if (!*again && !status_add_sequels(context->db, earlier->id,
                                       comparison->file->delivery->retry_id, found, again, error))
        return false;
    g_array_index(found, Earlier, index).passed = *again;
    return true;
}

/* An undone file is compared with none, but those that continued it may still be loaded. */
static bool add_sequels_of_undone(const Comparison *comparison, GArray *found, GError **error)
{
    const LoadContext *context = comparison->context;
    bool any = false;
    for (guint i = 0; may_grow(context->feed, comparison->file) && i < found->len; i++) {
        const Earlier *earlier = &g_array_index(found, Earlier, i);
        if (earlier->status == STATUS_UNDONE && (earlier->same_name || earlier->is_variant) &&
            !status_add_sequels(context->db, earlier->id, comparison->file->delivery->retry_id,
                                found, &any, error))
            return false;
    }
    return true;
}

/* Carrying the decision out. */

static char *explain_duplicate(const Relation *relation, const char *file)
{
    if (relation->same_bytes)
        return g_strdup_printf("the same content was loaded as %s", file);
    if (relation->growth == GROWTH_START)
        return g_strdup_printf("its rows were loaded with %s, which begins with it", file);
    return g_strdup_printf("this name was loaded as %s (%s)", file,
                           relation->name_only ? "only its name was recorded"
                                               : "dedupe = \"name\"");
}

static char *explain_conflict(const Comparison *comparison, const Relation *relation,
                              const char *file)
{
    DedupeRules rules = comparison->rules;
    if (relation->incomplete)
        return g_strdup_printf("it overlaps %s, which passed over the rows of file %" PRId64
                               ", since undone. Retry that one or undo both, then retry this one",
                               file, comparison->undone_id);
    if (relation->name_only)
        return g_strdup_printf(
            "it may have the rows of %s, and only that name was recorded. If its "
            "rows are new, use `pgchute retry --force`",
            file);
    if (relation->by_rotation && comparison->common.record_total == 1)
        return g_strdup_printf(
            "it begins like %s, but a single row does not show whether it is that "
            "file, rotated. If it is, undo that file and retry this one. If its "
            "rows are new, use `pgchute retry --force`",
            file);
    if (relation->growth == GROWTH_CUT)
        return g_strdup_printf("it continues %s, which ended inside the row on line %" PRId64
                               ", so that row was loaded cut short. Undo that file and retry this "
                               "one%s",
                               file, comparison->common.cut_line,
                               relation->by_rotation ? "" : ", or set resend = \"replace\"");
    bool by_content = rules.dedupe == DEDUPE_CONTENT || relation->variant;
    if (rules.resend == RESEND_REPLACE && !by_content)
        return g_strdup_printf("it seems to be the start of %s, which has grown, so it may be an "
                               "old copy. If it is a correction, use `pgchute retry --force`",
                               file);
    if (by_content)
        return g_strdup_printf("it begins like %s, but %s, so its rows may be loaded already. If "
                               "they are new, use `pgchute retry --force`",
                               file,
                               comparison->common.record_total
                                   ? "one of the two may have been cut short"
                                   : "the archived file is gone or cannot be read");
    if (comparison->origin.id)
        return g_strdup_printf("these rejected rows were mended before, as %s. If this file has "
                               "only rows that that one had not, use `pgchute retry --force`",
                               file);
    return g_strdup_printf("this name was loaded with other content as %s. Set resend = "
                           "\"replace\" if such a file corrects the earlier one, or dedupe = "
                           "\"content\" if it adds to it",
                           file);
}

static void mark_not_loaded(const Comparison *comparison, Decision decision)
{
    const Earlier *earlier = comparison->earlier->pdata[decision.because];
    const Relation *relation = &comparison->relations[decision.because];
    Outcome *outcome = comparison->file->outcome;
    g_autofree char *name = text_quote(text_of(earlier->file_name));
    g_autofree char *file = g_strdup_printf("file %" PRId64 ", %s", earlier->id, name);
    bool is_duplicate = decision.action == ACTION_DUPLICATE;
    outcome->status = is_duplicate ? STATUS_DUPLICATE : STATUS_CONFLICT;
    outcome->duplicate_of = earlier->id;
    outcome->reason = is_duplicate ? explain_duplicate(relation, file)
                                   : explain_conflict(comparison, relation, file);
}

/* Adds the variants that `file` continued or that continued it. */
static bool add_variant_parts(const Comparison *comparison, const Earlier *file, GArray *ids,
                              GError **error)
{
    for (guint i = 0; i < comparison->earlier->len; i++) {
        const Earlier *other = comparison->earlier->pdata[i];
        bool is_part = false;
        if (other->is_variant &&
            (!check_passed_over(comparison, file, other->id, &is_part, error) ||
             !check_passed_over(comparison, other, file->id, &is_part, error)))
            return false;
        if (is_part)
            g_array_append_val(ids, other->id);
    }
    return true;
}

/* By content, other files of the name are other deliveries, and stay. */
static bool list_replaced(const Comparison *comparison, const Earlier *earlier, GError **error)
{
    FileLoad *file = comparison->file;
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_array_append_val(ids, earlier->id);
    for (guint i = 0; comparison->ancestors && i < comparison->ancestors->len; i++)
        g_array_append_val(ids, g_array_index(comparison->ancestors, Ancestor, i).id);
    if (!add_variant_parts(comparison, earlier, ids, error))
        return false;
    bool by_name = comparison->rules.dedupe != DEDUPE_CONTENT;
    LoadedFilter filter = {
        .ids = &g_array_index(ids, int64_t, 0),
        .id_count = ids->len,
        .name_key = by_name ? file->fingerprint.keys.name_key : NULL,
        .only_appended = true,
    };
    file->replaced =
        lineage_find_loaded(comparison->context->db, comparison->context->feed, filter, error);
    outcome_add_note(file->outcome, "replaces file %" PRId64, earlier->id);
    return file->replaced != NULL;
}

static bool apply_decision(Comparison *comparison, Decision decision, GError **error)
{
    FileLoad *file = comparison->file;
    CommonStart *common = &comparison->common;
    if (decision.action == ACTION_REPLACE)
        return list_replaced(comparison, comparison->earlier->pdata[decision.because], error);
    if (decision.action == ACTION_DUPLICATE || decision.action == ACTION_CONFLICT)
        mark_not_loaded(comparison, decision);
    if (decision.action == ACTION_CONTINUE && common->record_total > 0) {
        file->lineage.continues_id = common->earlier->id;
        file->skip = g_steal_pointer(&common->records);
    }
    return true;
}

static bool refuse_overwriting(int64_t id, int64_t newer_id, GError **error)
{
    return error_set(error, FAULT_REFUSED,
                     "file %" PRId64 " would overwrite newer data, from file %" PRId64
                     ". Use --force to do so",
                     id, newer_id);
}

/* With --force, turns a duplicate or a conflict into a load. */
static bool permit_retry(const Comparison *comparison, Decision *decision, GError **error)
{
    const Delivery *delivery = comparison->file->delivery;
    DedupeRules rules = comparison->rules;
    Action action = decision->action;
    const Earlier *earlier =
        action == ACTION_LOAD ? NULL : comparison->earlier->pdata[decision->because];
    int64_t id = delivery->retry_id;
    int64_t newer_id = action == ACTION_REPLACE && earlier->id > id ? earlier->id : 0;
    if (rules.overwrites && !feed_overwrites_by_scope(comparison->context->feed) &&
        !status_find_newer(comparison->context->db, comparison->context->feed->name, id, &newer_id,
                           error))
        return false;
    if (newer_id && !delivery->force)
        return refuse_overwriting(id, newer_id, error);

    if (action != ACTION_DUPLICATE && action != ACTION_CONFLICT)
        return true;
    if (rules.accumulates && !delivery->force)
        return error_set(error, FAULT_REFUSED,
                         "file %" PRId64 " could double rows of file %" PRId64
                         ", which %s. Undo that file first, or use --force",
                         id, earlier->id,
                         comparison->common.growth == GROWTH_START ? "begins with it"
                         : earlier->same_name                      ? "has the same name"
                         : earlier->is_variant                     ? "begins like it"
                                                                   : "has the same content");
    bool corrects = action == ACTION_CONFLICT && rules.resend == RESEND_REPLACE &&
                    rules.dedupe != DEDUPE_CONTENT && !earlier->is_variant;
    decision->action = corrects ? ACTION_REPLACE : ACTION_LOAD;
    return true;
}

/* A mended file is a conflict once the rows that it would add to are gone, or may have been
 * overwritten. */
static void join_origin(Comparison *comparison, int64_t latest_id)
{
    FileLoad *file = comparison->file;
    Outcome *outcome = file->outcome;
    RejectsOrigin *origin = &comparison->origin;
    const Feed *feed = comparison->context->feed;
    bool superseded =
        feed_rules(feed).overwrites && !feed_overwrites_by_scope(feed) && latest_id != origin->id;
    bool is_gone = origin->status != STATUS_LOADED || feed_rules(feed).deletes;
    if ((origin->status != STATUS_LOADED || superseded) && !file->delivery->force) {
        outcome->status = STATUS_CONFLICT;
        outcome->duplicate_of = origin->id;
        outcome->reason = g_strdup_printf(
            "it mends the rejected rows of file %" PRId64 ", %s. To load them all the same, use "
            "`pgchute retry --force`",
            origin->id,
            origin->status == STATUS_UNDONE ? "which has since been undone"
            : is_gone                       ? "which has since been replaced"
                      : "but a later file may have newer rows for their keys");
        return;
    }
    file->after_usec = MAX(file->after_usec, origin->rejected_usec);
    file->lineage.mends_id = origin->id;
    outcome->origin_name = g_steal_pointer(&origin->file_name);
    outcome_add_note(outcome, "adds to file %" PRId64, origin->id);
}

static bool dedupe_file(const LoadContext *context, FileLoad *file, GArray *found,
                        int64_t latest_id, GError **error)
{
    g_auto(Comparison) comparison = {context, file};
    if (!find_origin(&comparison, error) || !add_sequels_of_undone(&comparison, found, error))
        return false;
    comparison.rules = dedupe_rules(context->feed, comparison.origin.id != 0);

    Decision decision;
    bool again = false;
    do {
        relate(&comparison, found, latest_id);
        if (!decide(&comparison, &decision, error) ||
            !look_further(&comparison, found, &again, error))
            return false;
    } while (again);
    if ((file->delivery->retry_id && !permit_retry(&comparison, &decision, error)) ||
        !apply_decision(&comparison, decision, error))
        return false;
    if (comparison.origin.id && file->outcome->status == STATUS_LOADED)
        join_origin(&comparison, latest_id);
    return true;
}

bool duplicates_find(const LoadContext *context, FileLoad *const *files, size_t count,
                     GError **error)
{
    g_auto(EarlierLoads) loads = {0};
    if (count && !find_earlier_loads(context, files, count, &loads, error))
        return false;

    for (size_t i = 0; i < count; i++) {
        files[i]->after_usec = loads.latest_usec;
        if (!dedupe_file(context, files[i], loads.found->earlier->pdata[i], loads.latest_id, error))
            return false;
        if (files[i]->outcome->status == STATUS_LOADED)
            loads.latest_id = files[i]->outcome->id;
        for (size_t before = 0; files[i]->lineage.continues_id && before < i; before++)
            if (files[before]->lineage.continues_id == files[i]->lineage.continues_id)
                return error_set(error, FAULT_PASSING, "two files of a batch continue one file");
    }
    return true;
}

bool duplicates_check_scopes(const LoadContext *context, const FileLoad *file,
                             const char *scope_keys, GError **error)
{
    int64_t origin_id = file->lineage.mends_id;
    int64_t id = origin_id ? origin_id : file->delivery->retry_id;
    int64_t rival_id = 0;
    if (id && !file->delivery->force &&
        !lineage_find_rival(context->db, context->feed->name, id, origin_id != 0, scope_keys,
                            &rival_id, error))
        return false;
    if (rival_id && origin_id)
        return error_fail(error, FAILURE_EARLIER_ROWS,
                          "it mends the rejected rows of file %" PRId64 ", but file %" PRId64
                          " has since replaced rows with its values in `replace_by`. To add them "
                          "all the same, use `pgchute retry --force`",
                          origin_id, rival_id);
    return !rival_id || refuse_overwriting(id, rival_id, error);
}
