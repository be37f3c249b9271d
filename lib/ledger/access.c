#include "ledger/access.h"

#include "db/query.h"
#include "ledger/schema.h"
#include "ledger/sql.h"

static bool check_grants(Db *db, GError **error)
{
    g_autoptr(Rows) rows = db_query(db, SQL_MISSING_GRANTS, PARAMS(db_schema(db)), error);
    const char *grants = rows ? rows_text(rows, 0, "grants") : NULL;
    if (grants)
        return error_set(error, FAULT_SETUP, "permission denied for the status tables. Run: %s",
                         grants);
    return rows != NULL;
}

static char *check(Db *db, bool *needs_owner, GError **error)
{
    g_autoptr(Rows) session = db_query(db, SQL_SESSION, NO_PARAMS, error);
    if (!session)
        return NULL;
    if (rows_bool(session, 0, "read_only")) {
        error_set(error, FAULT_SETUP,
                  "the session is read-only. Point `database` at the primary server, and see that "
                  "default_transaction_read_only is off for the role");
        return NULL;
    }
    return check_grants(db, error) && schema_check_rights(db, needs_owner, error)
               ? g_strdup(rows_text(session, 0, "description"))
               : NULL;
}

char *access_check(Db *db, bool *needs_owner, GError **error)
{
    char *description = db_begin(db, error) ? check(db, needs_owner, error) : NULL;
    db_rollback(db);
    return description;
}
