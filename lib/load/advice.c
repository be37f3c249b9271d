#include "load/advice.h"

static void advise_on_columns(const Target *target, GPtrArray *advice)
{
    for (size_t i = 0; i < target->table->column_count; i++) {
        const Binding *binding = &target->bindings[i];
        const Column *column = binding->column;
        if (binding->origin == ORIGIN_HEADER && g_strcmp0(binding->encoder->staged_as, "text") == 0)
            g_ptr_array_add(advice,
                            g_strdup_printf("column \"%s\": PostgreSQL reads %s values itself, "
                                            "through a temporary table, which is slower",
                                            column->name, column->type_name));
    }
}

static bool advise_on_index(const Session *session, const Binding *binding, const char *effect,
                            GPtrArray *advice, GError **error)
{
    const Table *table = session->target->table;
    bool unindexed = false;
    if (!catalog_lacks_index(session->db, table, binding->column, &unindexed, error))
        return false;
    if (unindexed)
        g_ptr_array_add(advice,
                        g_strdup_printf("%s reads all of %s. Run: CREATE INDEX ON %s (%s)", effect,
                                        table->name, table->name, binding->column->quoted));
    return true;
}

bool advice_gather(const Session *session, GPtrArray *advice, GError **error)
{
    const Target *target = session->target;
    advise_on_columns(target, advice);
    if (target->key_count && !advise_on_index(session, session->plan->sources[0].binding,
                                              "looking for a file's keys", advice, error))
        return false;
    if (target->feed->mode == MODE_APPEND && target->feed->resend == RESEND_REPLACE &&
        !advise_on_index(session, target->file_id, "replacing a file", advice, error))
        return false;

    bool unsafe = false;
    if (!catalog_skips_fsync(session->db, &unsafe, error))
        return false;
    if (unsafe)
        g_ptr_array_add(advice,
                        g_strdup("the server runs with fsync = off, so a power cut can lose "
                                 "the rows of files that are already archived"));
    return true;
}
