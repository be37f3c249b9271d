/* How often, and in what company, each file is attempted. */
#include "load/loader.h"

#include "ledger/lineage.h"
#include "load/transaction.h"

struct Loader {
    Db *db;
    int stop_fd;
    GHashTable *zones;
    Rehearsal *rehearsal; /* from loader_check_feed until it ends */
};

Loader *loader_new(const Database *database, int stop_fd)
{
    Loader loader = {
        .db = db_new(database, stop_fd),
        .stop_fd = stop_fd,
        .zones = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)zone_free),
    };
    return g_memdup2(&loader, sizeof loader);
}

void loader_free(Loader *loader)
{
    db_free(loader->db);
    g_hash_table_unref(loader->zones);
    g_free(loader);
}

Db *loader_db(Loader *loader)
{
    return loader->db;
}

static LoadContext context_for(Loader *loader, const Feed *feed, const LoadHooks *hooks,
                               bool dry_run)
{
    return (LoadContext){.db = loader->db,
                         .stop_fd = loader->stop_fd,
                         .zones = loader->zones,
                         .rehearsal = &loader->rehearsal,
                         .feed = feed,
                         .hooks = hooks,
                         .dry_run = dry_run};
}

/* Turns the file's outcome, or a new one, into the failure that the next attempt records. */
static void mark_failed(const Feed *feed, FileLoad *file, const GError *cause)
{
    Outcome *outcome = g_steal_pointer(&file->outcome);
    if (!outcome)
        outcome = outcome_new(feed->name, file->delivery->name, file->delivery->path);
    outcome->status = STATUS_FAILED;
    outcome->rows = (Counts){.read = outcome->rows.read, .rejected = outcome->rows.rejected};
    g_ptr_array_set_size(outcome->tables, 0);
    g_free(outcome->reason);
    outcome->reason = g_strdup(cause->message);
    outcome->failure = error_failure(cause);
    file->failed = outcome;
}

/* A `done_file` speaks of the bytes as they were delivered. */
static bool check_checksum(FileLoad *file, GError **error)
{
    const char *checksum = file->delivery->checksum;
    bool intact = true;
    if (checksum && !fingerprint_verify(&file->fingerprint, checksum, &intact, error))
        return false;
    return intact || error_fail(error, FAILURE_CHECKSUM,
                                "its checksum is not the one in its `done_file`: it was cut short "
                                "or changed on the way. Send it again");
}

static bool start_fingerprint(FileLoad *file, GError **error)
{
    const Input *input = &file->content.input;
    return fingerprint_start(&file->fingerprint, input->fd, input->size, input->stop_fd, error);
}

/* An encrypted file is known by its plaintext, since no two encryptions of it are alike. */
static bool decrypt(LoadContext *context, FileLoad *file, GError **error)
{
    if (!content_decrypt(&file->content, context->feed, &context->keyring, error))
        return false;
    fingerprint_clear(&file->fingerprint);
    file->fingerprint = (Fingerprint){0};
    fingerprint_name(&file->fingerprint, file->delivery->name);
    return start_fingerprint(file, error);
}

static bool open_content(LoadContext *context, FileLoad *file, GError **error)
{
    const Feed *feed = context->feed;
    /* The reader would refuse a large file too, but only after it was hashed. */
    if (file->delivery->size > feed->max_file_bytes)
        return error_fail(error, FAILURE_TOO_LARGE, "the file is larger than `max_file` allows");
    return start_fingerprint(file, error) && check_checksum(file, error) &&
           (!feed_has_keys(feed) || decrypt(context, file, error)) &&
           content_convert(&file->content, feed, error) &&
           content_decompress(&file->content, feed, error);
}

/* Leaves the file ready to read, or with a refusal, or its delivery with an error. */
static void prepare(LoadContext *context, FileLoad *file)
{
    Delivery *delivery = file->delivery;
    file->started_usec = g_get_real_time();
    fingerprint_name(&file->fingerprint, delivery->name);
    file->may_mend = lineage_may_mend(delivery->name);
    file->content.input = (Input){delivery->fd, delivery->size, delivery->name,
                                  context->feed->max_file_bytes, context->stop_fd};
    GError *error = NULL;
    if (delivery->refusal)
        file->refusal = g_error_copy(delivery->refusal);
    else if (!open_content(context, file, &error))
        *(error_is(error, FAULT_FILE) ? &file->refusal : &delivery->error) = error;
    file->input = file->content.input;
    file->input.sampled = context->dry_run ? NULL : &file->sampled;
}

static void forget_transaction(FileLoad *file)
{
    g_clear_pointer(&file->outcome, outcome_free);
    file->committed = false;
    file->lineage = (Lineage){0};
    g_clear_pointer(&file->skip, g_free);
    g_clear_pointer(&file->replaced, g_array_unref);
    g_clear_pointer(&file->unfinished, partly_loaded_free);
    file->after_usec = 0;
}

static void reset(const LoadContext *context, FileLoad *file)
{
    forget_transaction(file);
    if (file->refusal && !file->failed)
        mark_failed(context->feed, file, file->refusal);
}

static bool attempt(LoadContext *context, FileLoad *const *files, size_t count, GError **error)
{
    for (size_t i = 0; i < count; i++)
        reset(context, files[i]);
    if (!transaction_load(context, files, count, error))
        return false;

    for (size_t i = 0; i < count; i++) {
        Delivery *delivery = files[i]->delivery;
        delivery->outcome = g_steal_pointer(&files[i]->outcome);
        if (!delivery->outcome)
            error_set(&delivery->error, FAULT_BUSY, "another load has this name or content");
    }
    return true;
}

/* The file's fault leads to an attempt that bisects or does not sample, and in the end to one that
 * records it. */
static void attempt_alone(LoadContext context, FileLoad *file)
{
    context.may_go_parallel = context.feed->parallel > 1 && !context.dry_run;
    for (bool recording = file->refusal != NULL;;) {
        g_autoptr(GError) error = NULL;
        Bisection bisection = context.bisection;
        bool may_go_parallel = context.may_go_parallel;
        if (attempt(&context, &file, 1, &error))
            return;
        if (may_go_parallel && !context.may_go_parallel)
            continue;
        if (!error_is(error, FAULT_FILE) || recording || !file->outcome) {
            error_pass_as(&file->delivery->error, &error, FAULT_SETUP);
            return;
        }
        recording = context.bisection == bisection && !file->sampled;
        file->sampled = false;
        file->input.sampled = NULL;
        if (recording)
            mark_failed(context.feed, file, error);
    }
}

/* Which file a mended one adds to is known only inside its transaction. */
static bool are_related(const FileLoad *a, const FileLoad *b)
{
    const FileKeys *left = &a->fingerprint.keys;
    const FileKeys *right = &b->fingerprint.keys;
    return a->may_mend || b->may_mend ||
           (left->content_key && left->content_key == right->content_key) ||
           memcmp(left->plain_key, right->plain_key, NAME_KEY_SIZE) == 0 ||
           memcmp(left->plain_key, right->log_key, NAME_KEY_SIZE) == 0 ||
           memcmp(left->log_key, right->plain_key, NAME_KEY_SIZE) == 0;
}

/* Whether files[index] must wait, because one before it was left with an error. */
static bool is_held_up(const Feed *feed, const FileLoad *files, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        const GError *error = files[i].delivery->error;
        if (error && (feed_rules(feed).ordered || !error_is(error, FAULT_BUSY) ||
                      are_related(&files[i], &files[index]))) {
            files[index].delivery->error =
                error_is(error, FAULT_STOPPED)
                    ? g_error_copy(error)
                    : g_error_new_literal(PGCHUTE_ERROR, FAULT_BUSY,
                                          "an earlier file must go first");
            return true;
        }
    }
    return false;
}

/* Collects the files from *next on that can share a transaction. A file must be looked up after any
 * other of its name or content is in the status table. */
static size_t gather(const Feed *feed, FileLoad *files, size_t count, size_t *next,
                     FileLoad **group)
{
    size_t size = 0;
    for (; *next < count; ++*next) {
        FileLoad *file = &files[*next];
        /* Each must see whether the one before it failed. */
        if (size > 0 && feed->hold_on_failure)
            return size;
        for (size_t i = 0; i < size; i++)
            if (are_related(group[i], file))
                return size;
        if (!file->delivery->error && !is_held_up(feed, files, *next))
            group[size++] = file;
    }
    return size;
}

static void run_group(const LoadContext *context, FileLoad *files, FileLoad *const *group,
                      size_t size)
{
    g_autoptr(GError) error = NULL;
    LoadContext together = *context;
    if (size > 1 && attempt(&together, group, size, &error))
        return;

    if (size > 0 && error_is(error, FAULT_STOPPED))
        group[0]->delivery->error = g_steal_pointer(&error);
    for (size_t i = 0; i < size; i++)
        if (!group[i]->delivery->error &&
            !is_held_up(context->feed, files, (size_t)(group[i] - files)))
            attempt_alone(*context, group[i]);
}

static void run(LoadContext *context, Delivery *const *deliveries, size_t count)
{
    g_assert(count <= BATCH_MAX_FILES);
    g_autofree FileLoad *files = g_new0(FileLoad, count);
    for (size_t i = 0; i < count; i++) {
        files[i].delivery = deliveries[i];
        prepare(context, &files[i]);
    }

    for (size_t next = 0; next < count;) {
        FileLoad *group[BATCH_MAX_FILES];
        size_t size = gather(context->feed, files, count, &next, group);
        run_group(context, files, group, size);
    }

    for (size_t i = 0; i < count; i++) {
        fingerprint_clear(&files[i].fingerprint);
        content_clear(&files[i].content);
        forget_transaction(&files[i]);
        g_clear_pointer(&files[i].failed, outcome_free);
        g_clear_error(&files[i].refusal);
        g_free(files[i].why_not_parallel);
    }
    g_clear_pointer(&context->keyring, keyring_free);
}

void loader_load(Loader *loader, const Feed *feed, Delivery *const *deliveries, size_t count,
                 const LoadHooks *hooks)
{
    LoadContext context = context_for(loader, feed, hooks, false);
    run(&context, deliveries, count);
}

void loader_dry_run(Loader *loader, const Feed *feed, Delivery *delivery, const LoadHooks *hooks)
{
    LoadContext context = context_for(loader, feed, hooks, true);
    run(&context, &delivery, 1);
}

bool loader_check_feed(Loader *loader, const Feed *feed, bool dry_run, GPtrArray *advice,
                       GError **error)
{
    g_autoptr(GError) cause = NULL;
    LoadContext context = context_for(loader, feed, NULL, dry_run);
    if (content_check_feed(feed, &cause))
        loader->rehearsal = transaction_rehearse(&context, advice, &cause);
    return loader->rehearsal || error_pass_as(error, &cause, FAULT_SETUP);
}

void loader_end_check(Loader *loader)
{
    g_clear_pointer(&loader->rehearsal, rehearsal_free);
}
