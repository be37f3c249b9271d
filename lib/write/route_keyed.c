/*
 * rows > key set > the table's rows in that range of keys are read back, if they are few enough
 *                    |-- key not among them       > direct COPY
 *                    |-- there, in `unique`       > dropped
 *                    `-- there or unknown, else   > stage > merge
 *
 * Keys are compared here only where their type is equal exactly when its bytes are. A file too
 * large for one set is taken in runs.
 */
#include "write/route.h"

#include "db/copy.h"
#include "value/types.h"
#include "write/keyset.h"
#include "write/stage.h"
#include "write/statements.h"

#define RUN_BYTES ((size_t)200 << 20)

/* Reading a stored row costs about a quarter of what it costs to stage and join one of ours. */
#define FETCHED_PER_ROW 4
#define FETCHED_ANYWAY 1000

typedef struct {
    Route route;
    bool upsert;
    bool exact_keys;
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

static bool is_integer(const Column *column)
{
    return column->type_oid == OID_SMALLINT || column->type_oid == OID_INTEGER ||
           column->type_oid == OID_BIGINT;
}

/* Sets *complete if every stored row that could share a key with ours was seen. */
static bool fetch_stored(Keyed *keyed, bool *complete, GError **error)
{
    Writer *writer = keyed->route.writer;
    const Plan *plan = writer->plan;
    int64_t range[2];
    bool ranged = is_integer(plan->sources[0].binding->column);
    if (ranged)
        keyset_range(keyed->set, range);

    size_t limit = keyset_count(keyed->set) * FETCHED_PER_ROW + FETCHED_ANYWAY;
    g_autofree char *sql = statement_fetch(
        writer->mapping, plan, keyed->compares_values ? plan->compared_count : plan->key_count,
        ranged ? range : NULL, limit);
    keyed->fetched = 0;
    if (!copy_fetch(writer->db, sql, match, keyed, error))
        return false;
    *complete = keyed->fetched < limit;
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

static bool copy_new_rows(Keyed *keyed, GError **error)
{
    g_auto(Chunk) chunk = {0};
    for (size_t cursor = 0; keyset_take(keyed->set, 1U << KEY_UNSEEN, &cursor, &chunk);)
        if (!route_copy(&keyed->route, &chunk, 0, chunk.count, error))
            return false;
    return route_end_copy(&keyed->route, error);
}

static bool merge_run(Keyed *keyed, GError **error)
{
    Writer *writer = keyed->route.writer;
    bool complete = false;
    if (keyed->exact_keys && !writer->plan->staged && !keyed->spilled && keyset_count(keyed->set) &&
        !(copy_stream_close(&writer->stream, error) && fetch_stored(keyed, &complete, error)))
        return false;

    keyset_sort(keyed->set);
    Staged staged = {keyed->spilled, keyed->exact_keys && !keyed->spilled, complete};
    unsigned doubtful = 1U << KEY_STORED | (complete ? 0 : 1U << KEY_UNSEEN);
    return stage_rows(keyed, doubtful, &staged.count, error) &&
           stage_merge(writer, staged, &keyed->route.counts, error) &&
           (!complete || copy_new_rows(keyed, error));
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
    start_run(keyed);
    return &keyed->route;
}
