#include "db/user_sql.h"

#include "db/arrays.h"
#include "db/sql.h"

bool user_sql_run(Db *db, const char *sql, const Outcome *file, GError **error)
{
    g_autoptr(Arrays) name = arrays_new(db, 1);
    arrays_add_text(name, file->file_name);
    Params params = PARAMS(sql, file->feed, PARAM_INT(file->id), arrays_finish(name).values[0]);
    return rows_discard(db_query_often(db, SQL_USER_SQL_SET, params, error)) &&
           db_execute(db, SQL_USER_SQL_RUN, error);
}
