#include "ledger/status.h"

#include "db/arrays.h"
#include "ledger/schema.h"
#include "ledger/sql.h"

bool status_lock(Db *db, const char *feed, const FileKeys *const *files, size_t count, int64_t *ids,
                 bool *has_parts, GError **error)
{
    g_autoptr(Arrays) arrays = arrays_new(db, 3);
    for (size_t i = 0; i < count; i++) {
        arrays_add_text(arrays, files[i]->plain_key);
        arrays_add_int(arrays, files[i]->content_key);
        arrays_add_text(arrays, files[i]->log_key[0] ? files[i]->log_key : NULL);
    }
    const char *const *keys = arrays_finish(arrays).values;
    g_autoptr(Rows) rows = db_query_often(
        db, SQL_LOCK_FILES, PARAMS(feed, keys[0], keys[1], db_quoted_schema(db), keys[2]), error);
    if (!rows) {
        db_set_schema_ready(db, false);
        return false;
    }
    for (size_t i = 0; i < count; i++)
        ids[i] = rows_int(rows, i, "id");
    *has_parts = rows_bool(rows, 0, "has_parts");
    db_replan_at_doubling(db, SQL_FIND_EARLIER, ids[count - 1]);
    return schema_check_version(db, rows_int(rows, 0, "version"), error);
}

bool status_lock_feed(Db *db, const char *feed, GError **error)
{
    g_autoptr(Rows) rows =
        db_query_often(db, SQL_LOCK_FEED, PARAMS(feed, db_quoted_schema(db)), error);
    return rows && (rows_bool(rows, 0, "locked") ||
                    error_set(error, FAULT_BUSY, "another file of the feed is loading"));
}

char *status_decode(const char *base64)
{
    gsize length = 0;
    g_autofree guchar *bytes = base64 ? g_base64_decode(base64, &length) : NULL;
    return bytes ? g_strndup((const char *)bytes, length) : NULL;
}

char *status_original(const Rows *rows, size_t row, const char *text_column,
                      const char *base64_column)
{
    char *bytes = status_decode(rows_text(rows, row, base64_column));
    return bytes ? bytes : g_strdup(rows_text(rows, row, text_column));
}

static void earlier_clear(void *earlier)
{
    g_free(((Earlier *)earlier)->file_name);
    g_free(((Earlier *)earlier)->sha256);
    g_free(((Earlier *)earlier)->claim_id);
    g_free(((Earlier *)earlier)->path);
}

static Earlier earlier_of(const Rows *rows, size_t row)
{
    Earlier earlier = {
        .id = rows_int(rows, row, "id"),
        .file_name = g_strdup(rows_text(rows, row, "file_name")),
        .same_name = rows_bool(rows, row, "same_name"),
        .sha256 = g_strdup(rows_text(rows, row, "sha256")),
        .size_bytes = rows_int(rows, row, "size_bytes"),
        .content_key = rows_int(rows, row, "content_key"),
        .first_record_key = rows_int(rows, row, "first_record_key"),
        .claim_id = g_strdup(rows_text(rows, row, "claim_id")),
        .path = status_original(rows, row, "path", "path_bytes"),
        .rows_read = rows_int(rows, row, "rows_read"),
        .finished_usec = rows_int(rows, row, "finished_usec"),
    };
    status_from_name(rows_text(rows, row, "status"), &earlier.status);
    return earlier;
}

void earlier_files_free(EarlierFiles *files)
{
    g_ptr_array_unref(files->earlier);
    g_free(files);
}

/* Each once, since the numbered files of a batch mostly have one log's name. */
static GPtrArray *list_variant_keys(const FileKeys *const *files, EarlierFilter filter)
{
    GPtrArray *keys = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < filter.variant_count; i++) {
        char *key = (char *)filter.variants[i].name_key;
        if (!g_str_equal(key, files[filter.variants[i].file]->name_key) &&
            g_hash_table_add(seen, key))
            g_ptr_array_add(keys, key);
    }
    return keys;
}

static void add_variant(GArray *found, const Rows *rows, size_t row, bool by_rotation)
{
    Earlier earlier = earlier_of(rows, row);
    earlier.same_name = false;
    earlier.is_variant = true;
    earlier.by_rotation = by_rotation;
    g_array_append_val(found, earlier);
}

/* A row for each file, and then one for each variant, which has only a name. */
static Arrays *arrays_of_keys(Db *db, const FileKeys *const *files, size_t count,
                              const GPtrArray *variant_keys)
{
    Arrays *arrays = arrays_new(db, 3);
    for (size_t i = 0; i < count; i++) {
        arrays_add_text(arrays, files[i]->name_key);
        arrays_add_int(arrays, files[i]->content_key);
        arrays_add_text(arrays, files[i]->sha256[0] ? files[i]->sha256 : NULL);
    }
    for (guint i = 0; i < variant_keys->len; i++) {
        arrays_add_text(arrays, variant_keys->pdata[i]);
        arrays_add_text(arrays, NULL);
        arrays_add_text(arrays, NULL);
    }
    return arrays;
}

EarlierFiles *status_find_earlier(Db *db, const char *feed, const FileKeys *const *files,
                                  size_t count, EarlierFilter filter, GError **error)
{
    g_autoptr(GPtrArray) variant_keys = list_variant_keys(files, filter);
    g_autoptr(Arrays) arrays = arrays_of_keys(db, files, count, variant_keys);
    const char *const *keys = arrays_finish(arrays).values;
    g_autoptr(Rows) rows =
        db_query_often(db, SQL_FIND_EARLIER,
                       PARAMS(feed, keys[0], keys[1], keys[2], filter.only_loaded ? "t" : "f",
                              PARAM_INT(filter.namesakes)),
                       error);
    if (!rows) {
        db_set_schema_ready(db, false);
        return NULL;
    }

    GPtrArray *earlier = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < count; i++) {
        g_ptr_array_add(earlier, g_array_new(FALSE, FALSE, sizeof(Earlier)));
        g_array_set_clear_func(earlier->pdata[i], earlier_clear);
    }
    bool had_compressed = false;
    for (size_t row = 0; row < rows_count(rows); row++) {
        if (!rows_text(rows, row, "place")) {
            had_compressed = true;
            continue;
        }
        size_t place = (size_t)rows_int(rows, row, "place") - 1;
        if (place < count) {
            Earlier found = earlier_of(rows, row);
            g_array_append_val(earlier->pdata[place], found);
        }
        for (size_t i = 0; place >= count && i < filter.variant_count; i++) {
            const Variant *variant = &filter.variants[i];
            if (g_str_equal(variant->name_key, variant_keys->pdata[place - count]))
                add_variant(earlier->pdata[variant->file], rows, row, variant->by_rotation);
        }
    }
    return g_memdup2(&(EarlierFiles){earlier, had_compressed}, sizeof(EarlierFiles));
}

static Earlier *find_id(GArray *found, int64_t id)
{
    for (guint i = 0; i < found->len; i++)
        if (g_array_index(found, Earlier, i).id == id)
            return &g_array_index(found, Earlier, i);
    return NULL;
}

bool status_add_sequels(Db *db, int64_t id, int64_t retry_id, GArray *found, bool *any,
                        GError **error)
{
    g_autoptr(Rows) rows =
        db_query(db, SQL_FIND_SEQUELS, PARAMS(PARAM_INT(id), PARAM_INT(retry_id)), error);
    *any = rows && rows_count(rows) > 0;
    for (size_t row = 0; rows && row < rows_count(rows); row++) {
        Earlier *known = find_id(found, rows_int(rows, row, "id"));
        bool is_continued = rows_bool(rows, row, "is_continued");
        if (known)
            known->passed |= is_continued;
        else if (!is_continued)
            add_variant(found, rows, row, true);
    }
    return rows != NULL;
}

bool status_check_usual_start(Db *db, const char *feed, int64_t id, int64_t first_record_key,
                              bool *usual, GError **error)
{
    g_autoptr(Rows) rows = db_query(
        db, SQL_FIND_SAME_START, PARAMS(feed, PARAM_INT(id), PARAM_INT(first_record_key)), error);
    *usual = rows && rows_count(rows) > 0;
    return rows != NULL;
}

bool status_find_latest(Db *db, const char *feed, int64_t *id, int64_t *finished_usec,
                        GError **error)
{
    g_autoptr(Rows) rows = db_query(db, SQL_FIND_LATEST, PARAMS(feed), error);
    bool found = rows && rows_count(rows) > 0;
    *id = found ? rows_int(rows, 0, "id") : 0;
    *finished_usec = found ? rows_int(rows, 0, "finished_usec") : 0;
    return rows != NULL;
}

bool status_find_newer(Db *db, const char *feed, int64_t id, int64_t *newer_id, GError **error)
{
    g_autoptr(Rows) rows = db_query(db, SQL_FIND_NEWER, PARAMS(feed, PARAM_INT(id)), error);
    *newer_id = rows ? rows_int(rows, 0, "id") : 0;
    return rows != NULL;
}

#define STATUS_ARRAYS 30

static void add_row(Arrays *arrays, const StatusRow *row)
{
    const Outcome *outcome = row->outcome;
    arrays_add_int(arrays, outcome->id);
    arrays_add_text(arrays, outcome->feed);
    arrays_add_text(arrays, outcome->file_name);
    arrays_add_text(arrays, outcome->file_path);
    arrays_add_text(arrays, outcome->archive_path);
    arrays_add_count(arrays, outcome->size_bytes);
    arrays_add_text(arrays, outcome->sha256[0] ? outcome->sha256 : NULL);
    arrays_add_text(arrays, status_name(outcome->status));
    arrays_add_count(arrays, outcome->rows.read);
    arrays_add_int(arrays, outcome->rows.loaded);
    arrays_add_int(arrays, outcome->rows.duplicate);
    arrays_add_int(arrays, outcome->rows.rejected);
    arrays_add_int(arrays, outcome->duplicate_of);
    arrays_add_text(arrays, outcome->reason);
    arrays_add_text(arrays, outcome->notes);
    arrays_add_int(arrays, outcome->started_usec);
    arrays_add_int(arrays, outcome->finished_usec);
    arrays_add_text(arrays, row->claim_id);
    arrays_add_text(arrays, row->keys->name_key);
    arrays_add_int(arrays, row->keys->content_key);
    arrays_add_original(arrays, outcome->file_name);
    arrays_add_original(arrays, outcome->archive_path);
    arrays_add_text(arrays, failure_name(outcome->failure));
    arrays_add_int(arrays, outcome->rows.skipped);
    arrays_add_int(arrays, outcome->rows.deleted);
    arrays_add_int(arrays, row->lineage.continues_id);
    arrays_add_int(arrays, row->lineage.mends_id);
    arrays_add_int(arrays, row->lineage.first_record_key);
    arrays_add_text(arrays, outcome->scope_keys);
    g_autofree char *endings =
        outcome->rejects_endings ? g_strjoinv(",", outcome->rejects_endings) : NULL;
    arrays_add_text(arrays, endings);
}

bool status_record(Db *db, const StatusRow *rows, size_t count, GError **error)
{
    g_autoptr(Arrays) arrays = arrays_new(db, STATUS_ARRAYS);
    for (size_t i = 0; i < count; i++)
        add_row(arrays, &rows[i]);

    g_autoptr(GError) cause = NULL;
    g_autoptr(Rows) written = db_query_often(db, SQL_RECORD, arrays_finish(arrays), &cause);
    if (!written) {
        g_prefix_error(&cause, "cannot write the status row: ");
        return error_pass_as(error, &cause, FAULT_SETUP);
    }
    return rows_int(written, 0, "count") == (int64_t)count ||
           error_set(error, FAULT_SETUP,
                     "the sequence %s.file_id gives ids that are taken: move it past the highest "
                     "with setval()",
                     db_schema(db));
}

bool status_add_tables(Db *db, const StatusRow *rows, size_t count, GError **error)
{
    g_autoptr(Arrays) arrays = arrays_new(db, 9);
    bool any = false;
    for (const StatusRow *row = rows; row < rows + count; row++)
        for (guint i = 0; i < row->outcome->tables->len; i++) {
            const TableCounts *table = row->outcome->tables->pdata[i];
            arrays_add_int(arrays, row->outcome->id);
            arrays_add_int(arrays, i + 1);
            arrays_add_text(arrays, table->name);
            arrays_add_int(arrays, table->rows.read);
            arrays_add_int(arrays, table->rows.loaded);
            arrays_add_int(arrays, table->rows.duplicate);
            arrays_add_int(arrays, table->rows.rejected);
            arrays_add_int(arrays, table->rows.skipped);
            arrays_add_int(arrays, table->rows.deleted);
            any = true;
        }
    return !any || rows_discard(db_query_often(db, SQL_ADD_TABLES, arrays_finish(arrays), error));
}

bool status_add_rejects(Db *db, int64_t id, const GPtrArray *problems, GError **error)
{
    if (problems->len == 0)
        return true;

    g_autoptr(Arrays) arrays = arrays_new(db, 9);
    for (guint i = 0; i < problems->len; i++) {
        const Problem *problem = problems->pdata[i];
        arrays_add_int(arrays, id);
        arrays_add_int(arrays, (int64_t)problem->target + 1);
        arrays_add_text(arrays, problem->table);
        arrays_add_int(arrays, problem->ordinal);
        arrays_add_int(arrays, problem->line);
        arrays_add_text(arrays, problem->place);
        arrays_add_text(arrays, problem->column);
        arrays_add_text(arrays, problem->reason);
        arrays_add_text(arrays, problem->raw);
    }
    return rows_discard(db_query_often(db, SQL_ADD_REJECTS, arrays_finish(arrays), error));
}

bool status_clear_details(Db *db, int64_t id, GError **error)
{
    return rows_discard(db_query(db, SQL_CLEAR_DETAILS, PARAMS(PARAM_INT(id)), error));
}

bool status_set_archive_path(Db *db, int64_t id, const char *path, GError **error)
{
    if (!db_begin(db, error))
        return false;

    g_autoptr(Arrays) arrays = arrays_new(db, 3);
    arrays_add_int(arrays, id);
    arrays_add_text(arrays, path);
    arrays_add_original(arrays, path);
    bool set = rows_discard(db_query(db, SQL_SET_ARCHIVE_PATH, arrays_finish(arrays), error));
    return db_end(db, set, error);
}
