/* Making and closing the connection. */
#include "db/internal.h"

#include "db/query.h"
#include "db/sql.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#define OLDEST_SERVER 140000
#define SEND_BUFFER_BYTES (1 << 20)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PQconninfoOption, PQconninfoFree)

Db *db_new(const Database *database, int stop_fd)
{
    Db db = {
        .conninfo = g_strdup(database->conninfo),
        .password_file = g_strdup(database->password_file),
        .schema = g_strdup(database->schema),
        .stop_fd = stop_fd,
        .deferred = g_string_new(NULL),
        .constraint_columns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    return g_memdup2(&db, sizeof db);
}

Db *db_new_like(const Db *db)
{
    return db_new(&(Database){db->conninfo, db->password_file, db->schema}, db->stop_fd);
}

void db_disconnect(Db *db)
{
    g_clear_pointer(&db->connection, PQfinish);
    g_clear_pointer(&db->quoted_schema, g_free);
    g_clear_pointer(&db->begin_sql, g_free);
    g_clear_pointer(&db->prepared, g_hash_table_unref);
    g_clear_pointer(&db->backend_pid, g_free);
    g_clear_pointer(&db->transaction_start, g_free);
    g_string_truncate(db->deferred, 0);
    db->schema_ready = false;
}

void db_free(Db *db)
{
    db_disconnect(db);
    PQclear(db->refusal);
    g_string_free(db->deferred, TRUE);
    g_hash_table_unref(db->constraint_columns);
    g_free(db->conninfo);
    g_free(db->password_file);
    g_free(db->schema);
    g_free(db);
}

const char *db_schema(const Db *db)
{
    return db->schema;
}

const char *db_quoted_schema(const Db *db)
{
    return db->quoted_schema;
}

const char *db_user(const Db *db)
{
    return PQuser(db->connection);
}

bool db_skips_fsync(const Db *db)
{
    return db->skips_fsync;
}

bool db_schema_is_ready(const Db *db)
{
    return db->schema_ready;
}

void db_set_schema_ready(Db *db, bool ready)
{
    db->schema_ready = ready;
}

/* A slip in the syntax, or a bare @ or / in a URI's password, pushes the password into another
 * setting, which libpq or the server would quote. */
static bool holds_stray_password(const char *keyword, const char *value, bool in_uri)
{
    if (!value || !value[0] || strstr(keyword, "password"))
        return false;
    if (g_str_equal(keyword, "port"))
        return value[strspn(value, "0123456789,")] != '\0';
    if (in_uri && strchr(value + 1, g_str_equal(keyword, "user") ? ':' : '@'))
        return true;
    return strpbrk(value, "=@") &&
           g_regex_match_simple("(pass|pwd)\\w*\\s*=|:.*@", value, G_REGEX_CASELESS, 0);
}

bool db_check_conninfo(const char *conninfo, GError **error)
{
    bool is_uri = strstr(conninfo, "://") != NULL;
    bool is_name = !is_uri && !strchr(conninfo, '=');
    g_autoptr(PQconninfoOption) options = is_name ? NULL : PQconninfoParse(conninfo, NULL);
    bool valid = is_name ? !holds_stray_password("dbname", conninfo, false) : options != NULL;
    for (const PQconninfoOption *option = options; valid && option && option->keyword; option++)
        valid = !holds_stray_password(option->keyword, option->val, is_uri);
    return valid || error_set(error, FAULT_USAGE,
                              "`database` is not a valid connection string (it is not shown, as it "
                              "may hold a password). Write it like \"host=db dbname=analytics "
                              "user=loader\", and put any password in `password_file`");
}

static bool read_password(const Db *db, char **password, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (!db->password_file)
        return true;
    if (!g_file_get_contents(db->password_file, password, NULL, &cause))
        return error_set(error, FAULT_SETUP, "cannot read `password_file`: %s", cause->message);
    (*password)[strcspn(*password, "\r\n")] = '\0';
    return true;
}

static bool report_failure(Db *db, bool server_answers, GError **error)
{
    const char *message = PQerrorMessage(db->connection);
    g_autofree char *cause = g_strndup(message, strcspn(message, "\n"));
    const char *fix = "Check that PostgreSQL is running, and that `database` says where";
    if (PQconnectionNeedsPassword(db->connection) ||
        (PQconnectionUsedPassword(db->connection) && strstr(cause, "password")))
        fix = "Put the role's password in the file that `password_file` names";
    else if (server_answers)
        fix = "Check the database and user in `database`, and the server's pg_hba.conf";
    db_disconnect(db);
    return error_set(error, server_answers ? FAULT_SETUP : FAULT_PASSING,
                     "cannot connect to the database: %s. %s", cause, fix);
}

static bool open_connection(Db *db, const char *password, GError **error)
{
    /* `database` overrides what stands before "dbname", but not what follows. tcp_user_timeout is
     * long because it also ends a connection to a live server that is too busy to read. */
    const char *const settings[][2] = {
        {"fallback_application_name", "pgchute"},
        {"connect_timeout", "5"},
        {"keepalives_idle", "30"},
        {"keepalives_interval", "10"},
        {"keepalives_count", "3"},
        {"tcp_user_timeout", "300000"},
        {"dbname", db->conninfo},
        {"client_encoding", "UTF8"},
        {"password", password},
    };
    const char *keywords[G_N_ELEMENTS(settings) + 1] = {0};
    const char *values[G_N_ELEMENTS(settings) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        keywords[i] = settings[i][0];
        values[i] = settings[i][1];
    }

    int64_t start_usec = g_get_monotonic_time();
    db->connection = PQconnectdbParams(keywords, values, 1);
    if (PQstatus(db->connection) == CONNECTION_OK)
        return PQsetnonblocking(db->connection, 1) == 0 || db_lost(db, error);

    bool timed_out = g_get_monotonic_time() - start_usec > G_USEC_PER_SEC;
    return report_failure(db, !timed_out && PQpingParams(keywords, values, 1) == PQPING_OK, error);
}

static void ignore_notice(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *message)
{
}

/* TCP sizes its own buffer. A unix socket's is too small to keep the server busy. */
static void widen_socket(int fd)
{
    int domain = 0;
    int bytes = SEND_BUFFER_BYTES;
    socklen_t size = sizeof domain;
    if (getsockopt(fd, SOL_SOCKET, SO_DOMAIN, &domain, &size) == 0 && domain == AF_UNIX)
        (void)setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &bytes, sizeof bytes);
}

static bool learn_server(Db *db, GError **error)
{
    int version = PQserverVersion(db->connection);
    if (version < OLDEST_SERVER)
        return error_set(error, FAULT_SETUP, "PostgreSQL %d is too old: pgchute needs %d or newer",
                         version / 10000, OLDEST_SERVER / 10000);

    g_autoptr(Rows) server = db_run(db, SQL_SERVER, error);
    if (!server)
        return false;

    /* A pooler makes up the process id that it gives to libpq. */
    if (rows_int(server, 0, "pid") == PQbackendPID(db->connection))
        db->prepared = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    db->begin_sql = g_strconcat(
        SQL_BEGIN, version >= 170000 ? "SET LOCAL transaction_timeout = 0;" : "",
        rows_bool(server, 0, "on_linux") ? "SET LOCAL client_connection_check_interval = '1s';"
                                         : "",
        NULL);
    db->skips_fsync = g_str_equal(rows_text(server, 0, "fsync"), "off");
    db->quoted_schema = db_quote_name(db, db->schema);
    return true;
}

bool db_connect(Db *db, GError **error)
{
    if (db->connection)
        return true;

    g_autofree char *password = NULL;
    if (!db_check_conninfo(db->conninfo, error) || !read_password(db, &password, error) ||
        !open_connection(db, password, error))
        return false;

    PQsetNoticeProcessor(db->connection, ignore_notice, NULL);
    widen_socket(PQsocket(db->connection));
    if (learn_server(db, error))
        return true;
    db_disconnect(db);
    return false;
}

bool db_revive(Db *db, GError **error)
{
    struct pollfd server = {.fd = PQsocket(db->connection), .events = POLLRDHUP};
    if (poll(&server, 1, 0) > 0)
        db_disconnect(db);
    return db_connect(db, error);
}
