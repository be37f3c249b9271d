/*
 * BEGIN > lock and describe the table > lock names and contents > look up claims in doubt > dedupe
 *       > each file's rows > status rows > the files are durable and unchanged > COMMIT
 */
#include "load/transaction.h"

#include "ledger/history.h"
#include "ledger/hold.h"
#include "ledger/outbox.h"
#include "ledger/schema.h"
#include "load/advice.h"
#include "load/apply.h"
#include "load/duplicates.h"
#include "load/parallel.h"
#include "mapping/control_totals.h"
#include "write/merge.h"

#include <inttypes.h>

#define QUICK_LOAD_BYTES (1 << 20)

typedef struct {
    LoadContext *context;
    FileLoad *files[BATCH_MAX_FILES]; /* those that will have a status row written */
    size_t count;
    bool may_have_parts; /* a file of the feed may be partly loaded */
} Transaction;

struct Rehearsal {
    Db *db;
    Writer *writers;
    size_t writer_count;
};

static void writers_free(Writer *writers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        writer_clear(&writers[i]);
    g_free(writers);
}

static void transaction_clear(Transaction *transaction)
{
    LoadContext *context = transaction->context;
    for (size_t i = 0; i < transaction->count; i++)
        g_clear_pointer(&transaction->files[i]->parallel, parallel_free);
    writers_free(g_steal_pointer(&context->writers), context->feed->target_count);
    g_clear_pointer(&context->layouts, layouts_free);
    db_rollback(context->db);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Transaction, transaction_clear)

static bool open_writer(const LoadContext *context, size_t target, GError **error)
{
    Writer *writer = &context->writers[target];
    *writer = (Writer){context->db, context->stop_fd, context->bisection, target,
                       .deletes_ahead = context->feed->target_count > 1};
    return writer_open(writer, &context->feed->targets[target], context->zones, error) &&
           (context->feed->resend != RESEND_REPLACE ||
            !target_rules(writer->mapping->target)->accumulates ||
            mapping_require_file_id(writer->mapping, "resend = \"replace\"", error));
}

static bool begin(LoadContext *context, GError **error)
{
    Db *db = context->db;
    const Feed *feed = context->feed;
    context->writers = g_new0(Writer, feed->target_count);
    bool begun = context->dry_run ? db_begin(db, error)
                                  : schema_ensure(db, error) && db_begin_yielding(db, error);
    g_autofree const Mapping **mappings = g_new(const Mapping *, feed->target_count);
    for (size_t i = 0; begun && i < feed->target_count; i++) {
        begun = open_writer(context, i, error);
        mappings[i] = context->writers[i].mapping;
    }
    return begun && control_totals_check_names(mappings, feed->target_count, error);
}

static bool begin_or_take_over(LoadContext *context, GError **error)
{
    if (!*context->rehearsal || !db_in_transaction(context->db)) {
        g_clear_pointer(context->rehearsal, rehearsal_free);
        return begin(context, error);
    }
    g_autofree Rehearsal *rehearsal = g_steal_pointer(context->rehearsal);
    context->writers = rehearsal->writers;
    for (size_t i = 0; i < rehearsal->writer_count; i++)
        writer_forget_plan(&context->writers[i]);
    return true;
}

/* Only with the name's lock is "not found" final: until then the old backend may be committing. */
static bool resolve_doubt(Db *db, FileLoad *file, GError **error)
{
    g_autoptr(GPtrArray) found =
        history_list(db, &(HistoryFilter){.claim_id = file->delivery->claim_id}, error);
    if (!found || found->len == 0)
        return found != NULL;
    file->outcome = g_ptr_array_steal_index(found, 0);
    file->committed = true;
    return history_read_problems(db, file->outcome, OUTCOME_MAX_PROBLEMS, error) &&
           history_read_tables(db, file->outcome, error);
}

static bool reopen_row(Db *db, int64_t id, GError **error)
{
    g_autoptr(Outcome) row = history_get(db, id, error);
    if (row && row->status == STATUS_LOADED)
        return error_set(error, FAULT_REFUSED, "file %" PRId64 " is loaded already", id);
    return row && status_clear_details(db, id, error);
}

static bool add_file(Transaction *transaction, FileLoad *file, int64_t id, GError **error)
{
    Db *db = transaction->context->db;
    const Delivery *delivery = file->delivery;
    if ((delivery->in_doubt && delivery->claim_id && !resolve_doubt(db, file, error)) ||
        (delivery->retry_id && !reopen_row(db, delivery->retry_id, error)))
        return false;
    if (file->committed)
        return true;
    if (!delivery->retry_id && !transaction->context->dry_run &&
        !hold_admit(db, transaction->context->feed, delivery->name, error))
        return false;

    if (transaction->may_have_parts && !parallel_find_unfinished(transaction->context, file, error))
        return false;

    file->outcome = file->failed ? g_steal_pointer(&file->failed)
                                 : outcome_new(transaction->context->feed->name, delivery->name,
                                               delivery->path);
    const PartlyLoaded *unfinished = file->unfinished;
    file->outcome->id = unfinished ? unfinished->id : delivery->retry_id ? delivery->retry_id : id;
    file->outcome->started_usec = unfinished ? unfinished->started_usec : file->started_usec;
    file->outcome->size_bytes =
        (int64_t)(file->fingerprint.keys.content_key ? file->fingerprint.size : delivery->size);
    transaction->files[transaction->count++] = file;
    return true;
}

static bool lock_tables(const LoadContext *context, GError **error)
{
    const Feed *feed = context->feed;
    for (size_t i = 0; i < feed->target_count; i++)
        if (!writer_lock(&context->writers[i], error))
            return false;
    return (!feed->before_sql && !feed->after_sql) ||
           status_lock_feed(context->db, feed->name, error);
}

/* A dry run takes no locks, so that it neither waits for the daemon nor holds it up. */
static bool lock(Transaction *transaction, FileLoad *const *files, size_t count, GError **error)
{
    Db *db = transaction->context->db;
    const Feed *feed = transaction->context->feed;
    if (transaction->context->dry_run)
        return schema_rehearse(db, feed->name, error) && add_file(transaction, files[0], 0, error);

    const FileKeys *keys[BATCH_MAX_FILES];
    int64_t ids[BATCH_MAX_FILES];
    for (size_t i = 0; i < count; i++)
        keys[i] = &files[i]->fingerprint.keys;
    if (!lock_tables(transaction->context, error) ||
        !status_lock(db, feed->name, keys, count, ids, &transaction->may_have_parts, error))
        return false;
    /* That statement began before it had the locks, and so may have missed parts. */
    transaction->may_have_parts |= feed->parallel > 1;

    bool held_up = false;
    for (size_t i = 0; i < count; i++) {
        held_up = ids[i] == 0 || (held_up && feed_rules(feed).ordered);
        if (!held_up && !add_file(transaction, files[i], ids[i], error))
            return false;
    }
    return true;
}

/* Whether little would be lost by giving way to a lock that is met among the rows. */
static bool is_quick_to_repeat(const Feed *feed, FileLoad *const *files, size_t count)
{
    uint64_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += files[i]->input.size;
    return size <= QUICK_LOAD_BYTES && !feed_may_take_long(feed);
}

static bool load_rows(Transaction *transaction, GError **error)
{
    LoadContext *context = transaction->context;
    FileLoad *sound[BATCH_MAX_FILES];
    FileLoad *undecided[BATCH_MAX_FILES];
    size_t count = 0;
    size_t undecided_count = 0;
    for (size_t i = 0; i < transaction->count; i++) {
        FileLoad *file = transaction->files[i];
        if (file->outcome->status == STATUS_FAILED)
            continue;
        sound[count++] = file;
        if (!file->unfinished)
            undecided[undecided_count++] = file;
    }
    context->layouts = layouts_read(context->db, context->feed, error);
    if (!context->layouts || !duplicates_find(context, undecided, undecided_count, error))
        return false;

    if (!is_quick_to_repeat(context->feed, sound, count))
        db_stop_yielding(context->db);
    Writer *first = context->writers;
    first->shares_copy = count > 1 && context->feed->target_count == 1;
    for (size_t i = 0; i < count; i++)
        if (sound[i]->outcome->status == STATUS_LOADED && !apply_file(context, sound[i], error))
            return false;
    /* Parallel parts read no table, and under Citus this would wait for the others. */
    bool in_parts = count == 1 && sound[0]->parallel;
    for (size_t i = 0; !in_parts && i < context->feed->target_count; i++)
        if (!writer_prepare_commit(&context->writers[i], error))
            return false;
    return copy_stream_close(&first->stream, error) &&
           (first->stream.withheld == 0 ||
            error_set(error, FAULT_PASSING, "a trigger kept out rows of one of several files"));
}

static bool conclude(Transaction *transaction, FileLoad *file, int64_t *clock_usec, GError **error)
{
    const LoadHooks *hooks = transaction->context->hooks;
    Outcome *outcome = file->outcome;
    if (!fingerprint_wait(&file->fingerprint, error))
        return false;
    memcpy(outcome->sha256, file->fingerprint.keys.sha256, sizeof outcome->sha256);

    /* finished_at orders a feed's loads, so it must rise even if the clock does not. */
    *clock_usec = MAX(g_get_real_time(), MAX(*clock_usec, file->after_usec) + 1);
    outcome->finished_usec = *clock_usec;
    if (transaction->context->dry_run)
        return true;
    return hooks->place(hooks->context, file->delivery, outcome, error) &&
           (outcome->status != STATUS_FAILED ||
            status_add_rejects(transaction->context->db, outcome->id, outcome->problems, error));
}

static bool commit(Transaction *transaction, GError **error)
{
    Db *db = transaction->context->db;
    const LoadHooks *hooks = transaction->context->hooks;
    StatusRow rows[BATCH_MAX_FILES];
    Delivery *deliveries[BATCH_MAX_FILES];
    int64_t clock_usec = 0;
    db_stop_yielding(db);
    for (size_t i = 0; i < transaction->count; i++) {
        FileLoad *file = transaction->files[i];
        if (!conclude(transaction, file, &clock_usec, error))
            return false;
        rows[i] = (StatusRow){file->outcome, &file->fingerprint.keys, file->delivery->claim_id,
                              file->lineage};
        deliveries[i] = file->delivery;
    }
    if (transaction->context->dry_run)
        return db_check_constraints(db, error);

    if (!status_record(db, rows, transaction->count, error) ||
        !status_add_tables(db, rows, transaction->count, error) ||
        !hold_update(db, transaction->context->feed, rows, transaction->count, error) ||
        !outbox_add(db, transaction->context->feed, rows, transaction->count, error) ||
        !hooks->secure(hooks->context, deliveries, transaction->count, error) ||
        !layouts_write(db, transaction->context->layouts, error))
        return false;
    for (size_t i = 0; i < transaction->count; i++)
        deliveries[i]->in_doubt = true;
    ParallelLoad *parallel = transaction->files[0]->parallel;
    return (!parallel || parallel_commit(parallel, error)) && db_commit(db, error);
}

/* After the rows have failed, how far the next attempt must go to find the bad ones. */
static Bisection next_bisection(const LoadContext *context)
{
    Bisection next = context->bisection;
    for (size_t i = 0; i < context->feed->target_count; i++)
        if (context->writers[i].stream.refused)
            next = MAX(next, MAX(context->writers[i].bisection, BISECT_ROWS));
    return next;
}

bool transaction_load(LoadContext *context, FileLoad *const *files, size_t count, GError **error)
{
    g_auto(Transaction) transaction = {.context = context};
    if (!begin_or_take_over(context, error) || !lock(&transaction, files, count, error))
        return false;
    if (!load_rows(&transaction, error)) {
        context->bisection = next_bisection(context);
        if (files[0]->parallel)
            parallel_give_up(context, files[0], *error);
        return false;
    }
    if (transaction.count == 0 || commit(&transaction, error))
        return true;

    /* What a deferred constraint refuses, it refuses only here. */
    context->bisection = BISECT_DEFERRED;
    return false;
}

static bool rehearse(const Feed *feed, Writer *writer, GPtrArray *advice, GError **error)
{
    if (!writer_plan(writer, NULL, error))
        return false;
    const Plan *plan = writer->plan;
    if ((plan->staged || (plan->computes && !plan->copies_text) || plan->key_count) &&
        !merge_rehearse(writer, error)) {
        g_prefix_error(error,
                       "%s cannot be filled as the feed's settings say: ", writer->table->name);
        return false;
    }
    return writer_yield(writer, error) && advice_on_table(feed, writer, advice, error);
}

Rehearsal *transaction_rehearse(LoadContext *context, GPtrArray *advice, GError **error)
{
    bool fits = begin(context, error);
    for (size_t i = 0; fits && i < context->feed->target_count; i++)
        fits = rehearse(context->feed, &context->writers[i], advice, error);
    Rehearsal *rehearsal = g_new(Rehearsal, 1);
    *rehearsal = (Rehearsal){context->db, context->writers, context->feed->target_count};
    if (fits)
        advice_on_server(context->db, advice);
    else
        g_clear_pointer(&rehearsal, rehearsal_free);
    return rehearsal;
}

void rehearsal_free(Rehearsal *rehearsal)
{
    writers_free(rehearsal->writers, rehearsal->writer_count);
    db_rollback(rehearsal->db);
    g_free(rehearsal);
}
