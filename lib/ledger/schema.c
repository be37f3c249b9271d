#include "ledger/schema.h"

#include "db/query.h"
#include "ledger/sql.h"

#include <inttypes.h>

/* Step N leads from version N to N + 1. A released step is never changed. */
static const char *const MIGRATIONS[] = {SQL_SCHEMA_1, SQL_SCHEMA_2};
#define SCHEMA_VERSION ((int64_t)G_N_ELEMENTS(MIGRATIONS))

typedef struct {
    bool has_schema;
    bool may_migrate;
    bool may_copy;
    int64_t version; /* 0: no tables yet */
} Found;

static bool read_version(Db *db, int64_t *version, GError **error)
{
    g_autoptr(Rows) rows = db_query(db, SQL_SCHEMA_VERSION, NO_PARAMS, error);
    *version = rows ? rows_int(rows, 0, "version") : 0;
    return rows != NULL;
}

static bool inspect(Db *db, Found *found, GError **error)
{
    g_autoptr(Rows) state = db_query(db, SQL_SCHEMA_STATE, PARAMS(db_schema(db)), error);
    if (!state)
        return false;

    *found = (Found){.has_schema = rows_bool(state, 0, "has_schema"),
                     .may_migrate = rows_bool(state, 0, "may_migrate"),
                     .may_copy = rows_bool(state, 0, "may_copy")};
    if (!rows_bool(state, 0, "has_version"))
        return true;
    if (rows_bool(state, 0, "is_closed"))
        return error_set(error, FAULT_SETUP,
                         "permission denied for schema %s, which has the status tables of the role "
                         "%s. Connect as that role, or give %s a schema of its own with `schema`",
                         db_quoted_schema(db), rows_text(state, 0, "owner"),
                         rows_text(state, 0, "role"));
    if (!rows_bool(state, 0, "has_status"))
        return error_set(error, FAULT_SETUP,
                         "%s.file_load_status is gone, and without it a file sent again would load "
                         "again. Restore it or, to start afresh, drop the other status tables",
                         db_quoted_schema(db));
    return read_version(db, &found->version, error);
}

bool schema_check_version(Db *db, int64_t version, GError **error)
{
    if (version == SCHEMA_VERSION)
        return true;
    db_set_schema_ready(db, false);
    return error_set(error, FAULT_SETUP,
                     "the status tables in schema %s are of version %" PRId64
                     ", %s than this pgchute's %" PRId64 ": %s",
                     db_schema(db), version, version > SCHEMA_VERSION ? "newer" : "older",
                     SCHEMA_VERSION,
                     version > SCHEMA_VERSION ? "upgrade pgchute" : "`pgchute run` migrates them");
}

bool schema_check(Db *db, int64_t *version, GError **error)
{
    Found found = {0};
    if (!inspect(db, &found, error))
        return false;
    *version = found.version;
    return found.version <= SCHEMA_VERSION || schema_check_version(db, found.version, error);
}

static bool apply(Db *db, const char *sql, bool existed, GError **error)
{
    g_autofree char *expanded = db_expand(db, sql);
    g_autoptr(GError) cause = NULL;
    if (db_execute(db, expanded, &cause))
        return true;
    if (!error_is(cause, FAULT_SETUP))
        return error_pass(error, &cause);
    if (existed)
        return error_set(error, FAULT_SETUP,
                         "cannot migrate the status tables in schema %s: %s. Run `pgchute run "
                         "--once` as the role that owns them, with CREATE on that schema",
                         db_quoted_schema(db), cause->message);
    return error_set(error, FAULT_SETUP,
                     "cannot create the status tables: %s. They need a schema of their own. Run: "
                     "CREATE SCHEMA IF NOT EXISTS %s; GRANT USAGE, CREATE ON SCHEMA %s TO \"%s\"",
                     cause->message, db_quoted_schema(db), db_quoted_schema(db), db_user(db));
}

/* Whoever was granted the status tables must not be locked out by a migration that adds one. */
static bool inherit_grants(Db *db, GError **error)
{
    g_autoptr(Rows) rows = db_query(db, SQL_INHERITED_GRANTS, PARAMS(db_schema(db)), error);
    const char *grants = rows ? rows_text(rows, 0, "grants") : NULL;
    return rows && (!grants || db_execute(db, grants, error));
}

static bool upgrade(Db *db, Found *found, GError **error)
{
    /* Someone else may have done it while we waited for the lock. */
    if (!db_execute(db, SQL_SCHEMA_LOCK, error) || !inspect(db, found, error))
        return false;
    if (!found->has_schema && !apply(db, "CREATE SCHEMA {schema}", false, error))
        return false;

    bool existed = found->version > 0;
    for (; found->version < SCHEMA_VERSION; found->version++)
        if (!apply(db, MIGRATIONS[found->version], existed, error))
            return false;
    return !existed || inherit_grants(db, error);
}

static bool migrate(Db *db, GError **error)
{
    Found found = {0};
    return inspect(db, &found, error) &&
           (found.version >= SCHEMA_VERSION || upgrade(db, &found, error)) &&
           schema_check_version(db, found.version, error);
}

/* Makes temporary tables of the stored version, fills them, and migrates those. */
static bool migrate_copy(Db *db, int64_t stored, const char *feed, GError **error)
{
    g_autofree char *copy = g_strdup_printf("INSERT INTO {schema}.file_load_status "
                                            "SELECT * FROM %s.file_load_status WHERE feed = $1",
                                            db_quoted_schema(db));
    db_use_temporary_schema(db);
    for (int64_t version = 0; version < SCHEMA_VERSION; version++)
        if ((version == stored && !rows_discard(db_query(db, copy, PARAMS(feed), error))) ||
            !apply(db, MIGRATIONS[version], true, error))
            return false;
    return true;
}

bool schema_rehearse(Db *db, const char *feed, GError **error)
{
    Found found = {0};
    if (!inspect(db, &found, error))
        return false;
    bool is_older = found.version > 0 && found.version < SCHEMA_VERSION;
    return is_older && found.may_copy ? migrate_copy(db, found.version, feed, error)
                                      : migrate(db, error);
}

bool schema_check_rights(Db *db, bool *needs_owner, GError **error)
{
    Found found = {0};
    if (!inspect(db, &found, error))
        return false;
    bool is_older = found.version > 0 && found.version < SCHEMA_VERSION;
    *needs_owner = is_older && !found.may_migrate;
    return is_older || migrate(db, error);
}

/* Whatever is amiss, `migrate` will mend it or put it in words. */
static bool is_up_to_date(Db *db)
{
    g_autoptr(Rows) found = db_query(db, SQL_SCHEMA_FOUND, PARAMS(db_quoted_schema(db)), NULL);
    int64_t version = 0;
    return found && g_strcmp0(rows_text(found, 0, "missing"), "0") == 0 &&
           read_version(db, &version, NULL) && version == SCHEMA_VERSION;
}

bool schema_ensure(Db *db, GError **error)
{
    if (db_schema_is_ready(db))
        return true;
    bool ready =
        db_connect(db, error) &&
        (is_up_to_date(db) || db_end(db, db_begin(db, error) && migrate(db, error), error));
    db_set_schema_ready(db, ready);
    return ready;
}
