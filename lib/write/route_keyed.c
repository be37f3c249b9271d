/*
 * rows > key set > the table's rows in that range of keys are read back, if they are few enough
 *                    |-- key not among them       > direct COPY, or stage > insert
 *                    |-- there, in `unique`       > dropped
 *                    `-- there or unknown, else   > stage > merge
 *
 * Keys are compared here only where their type is equal exactly when its bytes are. A file too
 * large for one set is taken in runs. If another session has added one of the keys meanwhile, the
 * COPY is refused, and the file takes the bisecting route, which leaves all keys to the server.
 */
#include "write/route.h"

#include "db/copy.h"
#include "value/types.h"
#include "write/keyset.h"
#include "write/merge.h"
#include "write/stage.h"
#include "write/statement.h"

#include <inttypes.h>

#define RUN_BYTES ((size_t)200 << 20)

/* Reading a stored row costs about a quarter of what it costs to stage and join one of ours. */
#define FETCHED_PER_ROW 4
#define FETCHED_ANYWAY 1000

typedef struct {
    Route route;
    bool upsert;
    bool exact_keys;
    bool parts_new_rows;  /* from those that the table has, to write them by themselves */
    bool compares_values; /* rows that the table has are compared and dropped here */
    KeySet *set;
    size_t fetched;
    int64_t spilled; /* rows of earlier runs that wait in the stage */
} Keyed;

static void match(void *context, Text tuple)
{
    Keyed *keyed = context;
    keyed->fetched++;
    keyset_match(keyed->set, tuple, keyed->compares_values);
}

/* Copies out the keys of at most `limit` stored rows, and the values that are to be compared. */
static char *fetch_sql(const Keyed *keyed, size_t limit)
{
    const Writer *writer = keyed->route.writer;
    const Column *first = writer->plan->sources[0].binding->column;
    g_autofree char *within = NULL;
    if (value_type_is_integer(&first->type)) {
        int64_t range[2];
        keyset_range(keyed->set, range);
        within = g_strdup_printf("WHERE %s BETWEEN %" PRId64 " AND %" PRId64, first->quoted,
                                 range[0], range[1]);
    }
    g_autofree char *columns =
        STATEMENT(writer, keyed->compares_values && writer_uses(writer, USE_COMPARED)
                              ? "{key: $column,} {compared: $column}"
                              : "{key: $column}");
    return g_strdup_printf("COPY (SELECT %s FROM %s %s LIMIT %zu) TO STDOUT (FORMAT binary)",
                           columns, writer->table->name, within ? within : "", limit);
}

/* Sets *complete if every stored row that could share a key with ours was seen. */
static bool fetch_stored(Keyed *keyed, bool *complete, GError **error)
{
    Writer *writer = keyed->route.writer;
    size_t limit = keyset_count(keyed->set) * FETCHED_PER_ROW + FETCHED_ANYWAY;
    g_autofree char *sql = fetch_sql(keyed, limit);
    keyed->fetched = 0;
    if (!copy_fetch(writer->db, sql, match, keyed, error))
        return false;
    *complete = keyed->fetched < limit;
    if (!*complete)
        writer->futile_fetch_rows = MIN(keyset_count(keyed->set), FETCHED_ANYWAY);
    return true;
}

/* Adds to *staged, and starts with an empty stage if that is 0. */
static bool stage_rows(Keyed *keyed, unsigned states, int64_t *staged, GError **error)
{
    Writer *writer = keyed->route.writer;
    g_auto(Chunk) chunk = {0};
    for (size_t cursor = 0; keyset_take(keyed->set, states, &cursor, &chunk);) {
        if ((*staged == 0 && !stage_reset(writer, error)) ||
            !stage_send(writer, &chunk, 0, chunk.count, error))
            return false;
        *staged += (int64_t)chunk.count;
    }
    return true;
}

static bool write_new_rows(Keyed *keyed, GError **error)
{
    Writer *writer = keyed->route.writer;
    int64_t staged = 0;
    if (writer->plan->staged)
        return stage_rows(keyed, 1U << KEY_UNSEEN, &staged, error) &&
               (!staged || merge_stage(writer, KEYS_ALL_NEW, &keyed->route.counts, error));

    g_auto(Chunk) chunk = {0};
    for (size_t cursor = 0; keyset_take(keyed->set, 1U << KEY_UNSEEN, &cursor, &chunk);)
        if (!route_copy(&keyed->route, &chunk, 0, chunk.count, error))
            return false;
    return route_end_copy(&keyed->route, error);
}

/* Small files in a row are mostly alike, so one futile fetch speaks for the next. And a few staged
 * rows cost less to join than a second round of statements would. */
static bool is_worth_fetching(const Keyed *keyed)
{
    const Writer *writer = keyed->route.writer;
    size_t count = keyset_count(keyed->set);
    return keyed->parts_new_rows && !keyed->spilled && count > 2 * writer->futile_fetch_rows &&
           (!writer->plan->staged || count >= ANALYZE_FROM_ROWS);
}

static bool merge_run(Keyed *keyed, GError **error)
{
    Writer *writer = keyed->route.writer;
    bool complete = false;
    if (is_worth_fetching(keyed) &&
        !(copy_stream_close(&writer->stream, error) && fetch_stored(keyed, &complete, error)))
        return false;

    keyset_sort(keyed->set);
    int64_t staged = keyed->spilled;
    KnownKeys known = keyed->exact_keys && !keyed->spilled ? KEYS_DISTINCT : KEYS_MAY_REPEAT;
    unsigned doubtful = 1U << KEY_STORED | (complete ? 0 : 1U << KEY_UNSEEN);
    return stage_rows(keyed, doubtful, &staged, error) &&
           (!staged ||
            merge_stage(writer, complete ? KEYS_ALL_STORED : known, &keyed->route.counts, error)) &&
           (!complete || write_new_rows(keyed, error));
}

/* In `upsert` a later run may supersede this one's rows, so all runs merge together at the end. */
static bool spill_run(Keyed *keyed, GError **error)
{
    keyset_sort(keyed->set);
    return stage_rows(keyed, 1U << KEY_UNSEEN, &keyed->spilled, error);
}

static void start_run(Keyed *keyed)
{
    g_clear_pointer(&keyed->set, keyset_free);
    keyed->set = keyset_new(keyed->route.writer->plan, keyed->upsert, &keyed->route.counts);
}

static bool send(Route *route, const Chunk *chunk, GError **error)
{
    Keyed *keyed = (Keyed *)route;
    if (keyset_bytes(keyed->set, chunk->count) > RUN_BYTES) {
        if (!(keyed->upsert ? spill_run(keyed, error) : merge_run(keyed, error)))
            return false;
        start_run(keyed);
    }
    keyset_add(keyed->set, chunk);
    return true;
}

static bool finish(Route *route, GError **error)
{
    return merge_run((Keyed *)route, error);
}

static void clear(Route *route)
{
    keyset_free(((Keyed *)route)->set);
}

static bool refers_to_itself(const Writer *writer)
{
    for (guint i = 0; i < writer->unique_keys->len; i++)
        if (((const UniqueKey *)writer->unique_keys->pdata[i])->from_itself)
            return true;
    return false;
}

Route *route_keyed_new(Writer *writer)
{
    const Plan *plan = writer->plan;
    Keyed *keyed = g_new0(Keyed, 1);
    keyed->route = (Route){.send = send, .finish = finish, .clear = clear, .writer = writer};
    keyed->upsert = target_rules(writer->mapping->target)->updates;
    keyed->exact_keys = true;
    keyed->compares_values = !keyed->upsert;
    for (size_t i = 0; i < plan->compared_count; i++) {
        const Binding *binding = plan->sources[i].binding;
        keyed->compares_values &= binding->encoder->canonical;
        if (i < plan->key_count)
            keyed->exact_keys &= binding->encoder->exact && !binding->column->loose_equality;
    }
    /* An updated row may refer to a new one, and then both must be in one statement. So they must
     * if the user's SQL or a trigger could see the difference. */
    bool may_stage_twice = keyed->upsert && !plan->queries && !writer->table->may_withhold;
    keyed->parts_new_rows = keyed->exact_keys && (!plan->staged || may_stage_twice) &&
                            !(keyed->upsert && refers_to_itself(writer));
    start_run(keyed);
    return &keyed->route;
}
