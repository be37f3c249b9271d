#include "mapping/zone_rules.h"

#include "db/arrays.h"
#include "mapping/sql.h"
#include "value/calendar.h"

#define SECONDS_PER_YEAR (365 * SECONDS_PER_DAY)

/* Rules differ mostly in the years around today, where one side's are out of date. */
#define CLOSE_YEARS 2
#define CLOSE_STEP_SECONDS (2 * SECONDS_PER_DAY)
#define FAR_STEP_SECONDS (SECONDS_PER_YEAR / 2)
#define FIRST_SAMPLED_YEAR 1900
#define SAMPLED_YEARS_AHEAD 20

static int64_t start_of(int year)
{
    int64_t days = 0;
    calendar_days(year, 1, 1, &days);
    return days * SECONDS_PER_DAY;
}

static bool server_agrees(Db *db, const char *file, Zone *zone, bool *agrees, GError **error)
{
    int64_t now = g_get_real_time() / G_USEC_PER_SEC + UNIX_EPOCH;
    g_autoptr(Arrays) samples = arrays_new(db, 2);
    for (int64_t utc = start_of(FIRST_SAMPLED_YEAR);
         utc < now + SAMPLED_YEARS_AHEAD * SECONDS_PER_YEAR;) {
        arrays_add_int(samples, utc - UNIX_EPOCH);
        arrays_add_int(samples, zone_offset_at_utc(zone, utc));
        bool close = ABS(utc - now) < CLOSE_YEARS * SECONDS_PER_YEAR;
        utc += close ? CLOSE_STEP_SECONDS : FAR_STEP_SECONDS;
    }
    Params arrays = arrays_finish(samples);
    g_autoptr(Rows) rows =
        db_query(db, SQL_ZONE_AGREES, PARAMS(file, arrays.values[0], arrays.values[1]), error);
    *agrees = rows && rows_bool(rows, 0, "agrees");
    return rows != NULL;
}

/* Gives *zone, which may be NULL, the server's rules, unless it has them already. */
static bool ask_server(Db *db, const char *name, Zone **zone, GError **error)
{
    /* The colon asks for the zone of that name, and not for an abbreviation such as CET. */
    g_autofree char *file = g_strconcat(":", name, NULL);
    bool agrees = false;
    if (*zone && !server_agrees(db, file, *zone, &agrees, error))
        return false;
    if (agrees)
        return true;

    g_autoptr(Rows) rows = db_query(db, SQL_ZONE_CHANGES,
                                    PARAMS(file, PARAM_INT(start_of(ZONE_FIRST_YEAR) - UNIX_EPOCH),
                                           PARAM_INT(start_of(ZONE_END_YEAR) - UNIX_EPOCH),
                                           PARAM_INT(ZONE_SPAN_SECONDS)),
                                    error);
    if (!rows)
        return false;
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(ZoneChange));
    for (size_t i = 0; i < rows_count(rows); i++) {
        ZoneChange change = {rows_int(rows, i, "instant") + UNIX_EPOCH,
                             (int32_t)rows_int(rows, i, "east")};
        g_array_append_val(changes, change);
    }
    *zone = zone_with_changes(*zone, changes);
    return true;
}

/* A server that lacks the zone refuses its name as a bad value, and then *zone stays as it is. */
static bool prefer_server(Db *db, const char *name, Zone **zone, GError **error)
{
    g_autoptr(GError) cause = NULL;
    db_defer(db, "SAVEPOINT zone");
    if (ask_server(db, name, zone, &cause) || error_is(cause, FAULT_FILE))
        return db_execute(db, "ROLLBACK TO zone; RELEASE zone", error);
    return error_pass(error, &cause);
}

bool zone_rules_find(Db *db, const Target *target, const Table *table, GHashTable *zones,
                     Zone **zone, GError **error)
{
    const char *name = target->timezone ? target->timezone : table->time_zone;
    if ((*zone = g_hash_table_lookup(zones, name)))
        return true;

    g_autoptr(GError) lacking = NULL;
    g_autoptr(Zone) found = zone_open(name, &lacking);
    if (!zone_is_utc(name) && !prefer_server(db, name, &found, error))
        return false;
    if (found)
        g_hash_table_insert(zones, g_strdup(name), *zone = g_steal_pointer(&found));
    else if (target->timezone)
        g_propagate_error(error, g_steal_pointer(&lacking));
    return *zone || !target->timezone;
}
