#include "load/parallel.h"

#include "load/sql.h"

#include <inttypes.h>

/* A file that has no more rows than this is not worth the connections. */
#define ALONE_BYTES ((size_t)2 << 20)

/* Parts that wait for each other's keys are no deadlock that the server could see. */
#define LOCK_TIMEOUT "SET LOCAL lock_timeout = '1s'"

/* One of the connections beside the loader's own. */
typedef struct {
    Writer writer; /* borrows all but its connection and its stream */
    Route route;
    int64_t rows_sent;
    GError *error;
} PartConnection;

struct ParallelLoad {
    Db *db; /* the loader's, for part 0 */
    const Outcome *outcome;
    PartRule rule;
    PartConnection others[]; /* from part 1 */
};

typedef struct {
    Route route; /* part 0's */
    const LoadContext *context;
    FileLoad *file;
    size_t bytes; /* of the rows so far, until they are enough */
} ParallelRoute;

static size_t other_count(const ParallelLoad *parallel)
{
    return parallel->rule.part_count - 1;
}

/* What rules it out. */

static const char *obstacle_in_settings(const Feed *feed, const Writer *writer)
{
    if (feed->target_count > 1)
        return "the feed has several `tables`";
    if (!target_rules(writer->mapping->target)->accumulates)
        return "`mode` is not \"append\"";
    if (feed->before_sql || feed->after_sql)
        return "`before_sql` and `after_sql` need one transaction";
    if (route_is_staged(writer))
        return "rows go through a temporary table, as for a view, `sql` or `fields`";
    return NULL;
}

bool parallel_find_obstacle(const Feed *feed, const Writer *writer, char **reason, GError **error)
{
    *reason = g_strdup(obstacle_in_settings(feed, writer));
    if (*reason)
        return true;
    Params params = PARAMS(PARAM_INT(writer->table->oid), db_quoted_schema(writer->db),
                           writer->table->is_distributed ? "t" : "f");
    g_autoptr(Rows) rows = db_query(writer->db, SQL_PARALLEL_OBSTACLE, params, error);
    *reason = rows ? g_strdup(rows_text(rows, 0, "obstacle")) : NULL;
    return rows != NULL;
}

/* A file that bears on an earlier one's rows depends on a decision, which could not be repeated. */
bool parallel_is_possible(const LoadContext *context, const Writer *writer, const FileLoad *file)
{
    bool stands_alone = !file->skip && !file->replaced && !file->lineage.mends_id &&
                        !file->unfinished && !file->delivery->retry_id;
    return context->may_go_parallel && writer->bisection == BISECT_OFF && stands_alone &&
           !obstacle_in_settings(context->feed, writer);
}

/* Distributing the rows. */

static bool begin_part(PartConnection *part, GError **error)
{
    if (!db_begin(part->writer.db, error) ||
        (part->writer.table->is_distributed && !db_prepare_citus(part->writer.db, false, error)))
        return false;
    db_defer(part->writer.db, LOCK_TIMEOUT);
    return true;
}

/* A block is as many places as the chunk has rows, which is what a socket takes at once. */
static bool open_parts(ParallelRoute *route, const Chunk *chunk, GError **error)
{
    const Writer *writer = route->route.writer;
    FileLoad *file = route->file;
    unsigned count = (unsigned)route->context->feed->parallel;
    ParallelLoad *parallel = g_malloc0(sizeof *parallel + (count - 1) * sizeof(PartConnection));
    parallel->db = writer->db;
    parallel->outcome = file->outcome;
    parallel->rule = (PartRule){chunk_row(chunk, 0)->place, (int64_t)chunk->count, count};
    file->parallel = parallel;
    for (PartConnection *part = parallel->others; part < parallel->others + other_count(parallel);
         part++) {
        part->writer = *writer;
        part->writer.db = db_new_like(writer->db);
        part->writer.stream = (CopyStream){.db = part->writer.db};
        part->route.writer = &part->writer;
    }

    db_defer(writer->db, LOCK_TIMEOUT);
    bool opened =
        parts_announce(parallel->others->writer.db, file->outcome, &file->fingerprint.keys,
                       writer->table->oid, &parallel->rule, error);
    for (size_t i = 0; opened && i < other_count(parallel); i++)
        opened = begin_part(&parallel->others[i], error);
    return opened;
}

/* Asked before any row is sent, as it ends the COPY: a row may refer to one further down. */
static bool rule_out_parts(ParallelRoute *route, GError **error)
{
    g_autofree char *obstacle = NULL;
    if (!route_end_copy(&route->route, error) ||
        !parallel_find_obstacle(route->context->feed, route->route.writer, &obstacle, error))
        return false;
    route->bytes = obstacle ? ALONE_BYTES : 0;
    return true;
}

static bool distribute(Route *first, ParallelLoad *parallel, const Chunk *chunk, GError **error)
{
    for (size_t from = 0, to = 0; from < chunk->count; from = to) {
        Place place = chunk_row(chunk, from)->place;
        Place end = part_rule_block_end(&parallel->rule, place);
        while (to < chunk->count && chunk_row(chunk, to)->place < end)
            to++;
        unsigned number = part_rule_part_of(&parallel->rule, place);
        if (number)
            parallel->others[number - 1].rows_sent += (int64_t)(to - from);
        if (!route_copy(number ? &parallel->others[number - 1].route : first, chunk, from, to,
                        error))
            return false;
    }
    return true;
}

static bool send_rows(Route *base, const Chunk *chunk, GError **error)
{
    ParallelRoute *route = (ParallelRoute *)base;
    if (route->bytes == 0 && chunk->tuples.length >= CHUNK_BYTES && !rule_out_parts(route, error))
        return false;
    if (route->bytes < ALONE_BYTES) {
        route->bytes += chunk->tuples.length;
        if (route->bytes >= ALONE_BYTES &&
            !(route_end_copy(base, error) && open_parts(route, chunk, error)))
            return false;
    }
    return route->file->parallel ? distribute(base, route->file->parallel, chunk, error)
                                 : route_copy(base, chunk, 0, chunk->count, error);
}

static bool end_part(Route *route, GError **error)
{
    return route_end_copy(route, error) && db_check_constraints(route->writer->db, error);
}

static void *end_other_part(void *part)
{
    return GINT_TO_POINTER(
        end_part(&((PartConnection *)part)->route, &((PartConnection *)part)->error));
}

/* The server checks foreign keys when a COPY ends, which can take longer than the COPY did. */
static bool finish_rows(Route *route, GError **error)
{
    ParallelLoad *parallel = ((ParallelRoute *)route)->file->parallel;
    if (!parallel)
        return route_end_copy(route, error);

    g_autofree GThread **threads = g_new(GThread *, other_count(parallel));
    for (size_t i = 0; i < other_count(parallel); i++)
        threads[i] = g_thread_try_new("part", end_other_part, &parallel->others[i], NULL);
    bool ended = end_part(route, error);
    for (size_t i = 0; i < other_count(parallel); i++) {
        PartConnection *part = &parallel->others[i];
        bool part_ended = threads[i] ? g_thread_join(threads[i]) : end_other_part(part);
        if (ended && !part_ended)
            g_propagate_error(error, g_steal_pointer(&part->error));
        ended &= part_ended;
        route->counts.loaded += part->route.counts.loaded;
        route->counts.inserted += part->route.counts.inserted;
        route->counts.skipped += part->route.counts.skipped;
    }
    return ended;
}

Route *parallel_route_new(const LoadContext *context, Writer *writer, FileLoad *file,
                          RejectFunction *reject, void *reject_context)
{
    Route first = {
        .send = send_rows,
        .finish = finish_rows,
        .writer = writer,
        .reject = reject,
        .reject_context = reject_context,
    };
    ParallelRoute route = {first, context, file, 0};
    return g_memdup2(&route, sizeof route);
}

void parallel_give_up(LoadContext *context, FileLoad *file, const GError *cause)
{
    bool refused = error_failure(cause) == FAILURE_DATABASE_REFUSED;
    if (error_is(cause, FAULT_STOPPED) || (error_is(cause, FAULT_FILE) && !refused))
        return;
    context->may_go_parallel = false;
    context->bisection = refused ? BISECT_ROWS : BISECT_OFF;
    file->why_not_parallel = g_strdup(refused ? "the server refused a row" : cause->message);
}

/* Committing. */

bool parallel_commit(ParallelLoad *parallel, GError **error)
{
    bool done = true;
    for (size_t i = 0; done && i < other_count(parallel); i++) {
        PartConnection *part = &parallel->others[i];
        done = parts_record(part->writer.db, parallel->outcome, (unsigned)i + 1, part->rows_sent,
                            part->route.counts.loaded, error);
    }
    for (size_t i = 0; done && i < other_count(parallel); i++)
        done = db_commit(parallel->others[i].writer.db, error);
    return done && parts_forget(parallel->db, parallel->outcome->id, error);
}

void parallel_free(ParallelLoad *parallel)
{
    for (PartConnection *part = parallel->others; part < parallel->others + other_count(parallel);
         part++) {
        /* Only closing the connection would leave its keys locked for a moment longer. */
        copy_stream_abandon(&part->writer.stream);
        db_rollback(part->writer.db);
        db_free(part->writer.db);
        g_clear_error(&part->error);
    }
    g_free(parallel);
}

/* Finishing a file that is partly loaded. */

static bool refuse_to_finish(const PartlyLoaded *unfinished, const char *cause, GError **error)
{
    return error_set(error, FAULT_SETUP,
                     "%s is partly loaded, with %" PRId64 " rows in the table, and the rest cannot "
                     "follow: %s. Put back the settings and the table with which it began, or "
                     "delete those rows and then those of file_id %" PRId64 " in file_load_part",
                     unfinished->file_name, unfinished->rows_loaded, cause, unfinished->id);
}

bool parallel_find_unfinished(const LoadContext *context, FileLoad *file, GError **error)
{
    const Feed *feed = context->feed;
    const FileKeys *keys = &file->fingerprint.keys;
    g_autoptr(PartlyLoaded) found = NULL;
    if (!parts_take(context->db, feed->name, keys, &found, error) ||
        (found && !fingerprint_wait(&file->fingerprint, error)))
        return false;
    if (!found)
        return true;

    bool is_this_file = found->same_name && !file->delivery->retry_id &&
                        (!keys->sha256[0] || g_str_equal(keys->sha256, found->sha256));
    if (!is_this_file)
        return error_set(
            error, FAULT_PASSING,
            "%s has the same %s and is partly loaded, so it must go first. If it is no "
            "longer in the work folder, deliver it again",
            found->file_name, found->same_name ? "name" : "content");
    if (file->failed)
        return refuse_to_finish(found, file->failed->reason, error);
    if (feed->target_count > 1 || feed->before_sql || feed_rules(feed).deletes)
        return refuse_to_finish(found, "`tables`, `before_sql` or `mode` has changed", error);
    if (context->writers->table->oid != found->table_oid)
        return refuse_to_finish(found, "the feed's table is no longer the one that has them",
                                error);
    file->unfinished = g_steal_pointer(&found);
    return true;
}

bool parallel_account(const FileLoad *file, int64_t committed_rows, RowCounts *counts,
                      GError **error)
{
    const PartlyLoaded *unfinished = file->unfinished;
    if (file->parallel)
        outcome_add_note(file->outcome, "loaded over %u connections",
                         file->parallel->rule.part_count);
    if (file->why_not_parallel)
        outcome_add_note(file->outcome, "loaded on one connection, after: %s",
                         file->why_not_parallel);
    if (!unfinished)
        return true;

    outcome_add_note(file->outcome,
                     "finished after an interruption, with %" PRId64 " rows loaded before it",
                     unfinished->rows_loaded);
    counts->loaded += unfinished->rows_loaded;
    counts->skipped += unfinished->rows_sent - unfinished->rows_loaded;
    return committed_rows == unfinished->rows_sent ||
           refuse_to_finish(unfinished, "the file is now read as other rows", error);
}
