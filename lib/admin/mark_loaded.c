#include "admin/mark_loaded.h"

#include "input/content.h"
#include "ledger/amend.h"
#include "ledger/dedupe.h"
#include "ledger/fingerprint.h"
#include "ledger/schema.h"
#include "spool/match.h"

#include <errno.h>

#define STEP_FILES 1000

typedef struct {
    Outcome *outcome;
    FileKeys keys;
    char *claim_id;
} FileToRecord;

struct MarkList {
    const Feed *feed;
    GArray *list;     /* of FileToRecord */
    GHashTable *seen; /* name key and SHA-256 */
    Keyring *keyring; /* once a file has needed it */
};

static void file_clear(FileToRecord *file)
{
    outcome_free(file->outcome);
    g_free(file->claim_id);
}

MarkList *mark_list_new(const Feed *feed)
{
    MarkList files = {feed, g_array_new(FALSE, FALSE, sizeof(FileToRecord)),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_array_set_clear_func(files.list, (GDestroyNotify)file_clear);
    return g_memdup2(&files, sizeof files);
}

void mark_list_free(MarkList *files)
{
    g_array_unref(files->list);
    g_hash_table_unref(files->seen);
    g_clear_pointer(&files->keyring, keyring_free);
    g_free(files);
}

size_t mark_list_count(const MarkList *files)
{
    return files->list->len;
}

bool mark_list_check_names_suffice(const MarkList *files, GError **error)
{
    Relation namesake = {.same_name = true, .name_only = true};
    return dedupe_decide(dedupe_rules(files->feed, false), &namesake, 1).action ==
               ACTION_DUPLICATE ||
           error_set(error, FAULT_REFUSED,
                     "with its `dedupe` and `mode`, the feed %s loads a file even if its name is "
                     "known, so names alone would protect nothing. Give the files themselves, or "
                     "set dedupe = \"name\"",
                     files->feed->name);
}

static void add(MarkList *files, const char *name, const char *path, int64_t size,
                const FileKeys *keys)
{
    if (!g_hash_table_add(files->seen, g_strconcat(keys->name_key, keys->sha256, NULL)))
        return;
    FileToRecord file = {outcome_new(files->feed->name, name, path), *keys, g_uuid_string_random()};
    file.outcome->size_bytes = size;
    file.outcome->rows.read = -1;
    memcpy(file.outcome->sha256, keys->sha256, sizeof keys->sha256);
    outcome_add_note(file.outcome, "recorded by mark-loaded%s", path ? "" : ", by name only");
    g_array_append_val(files->list, file);
}

void mark_list_add_name(MarkList *files, const char *name)
{
    Fingerprint fingerprint = {0};
    fingerprint_name(&fingerprint, name);
    add(files, name, NULL, -1, &fingerprint.keys);
}

bool mark_list_add_file(MarkList *files, const char *name, const char *path, int fd, uint64_t size,
                        GError **error)
{
    g_auto(Content) content = content_of(files->feed, fd, size, name, -1);
    g_auto(Fingerprint) fingerprint = {0};
    fingerprint_name(&fingerprint, name);
    if (!content_decrypt(&content, files->feed, &files->keyring, error) ||
        !fingerprint_start(&fingerprint, content.input.fd, content.input.size, -1, error) ||
        !fingerprint_wait(&fingerprint, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    add(files, name, path, (int64_t)content.input.size, &fingerprint.keys);
    return true;
}

/* The latest file of a name is the one that a grown file is held against. If pgchute loaded one
 * itself, that one must stay the latest, so this one is dated before it. */
static bool is_unknown(const FileToRecord *file, const GArray *found)
{
    for (guint i = 0; i < found->len; i++) {
        const Earlier *earlier = &g_array_index(found, Earlier, i);
        if (!earlier->same_name)
            continue;
        if (!file->keys.sha256[0] || g_strcmp0(earlier->sha256, file->keys.sha256) == 0)
            return false;
        if (earlier->rows_read >= 0)
            file->outcome->finished_usec =
                MIN(file->outcome->finished_usec, earlier->finished_usec - 1);
    }
    return true;
}

/* Appends a StatusRow for each of the files that is not known yet. */
static bool list_unknown(Db *db, const Feed *feed, const FileToRecord *files, size_t count,
                         GArray *rows, GError **error)
{
    const FileKeys *keys[STEP_FILES] = {0};
    for (size_t i = 0; i < count; i++)
        keys[i] = &files[i].keys;
    g_autoptr(EarlierFiles) found =
        status_find_earlier(db, feed->name, keys, count, (EarlierFilter){.namesakes = 1}, error);
    for (size_t i = 0; found && i < count; i++) {
        StatusRow row = {files[i].outcome, keys[i], files[i].claim_id};
        if (is_unknown(&files[i], found->earlier->pdata[i]))
            g_array_append_val(rows, row);
    }
    return found != NULL;
}

static bool write_rows(Db *db, const StatusRow *rows, size_t count, GError **error)
{
    int64_t ids[STEP_FILES];
    if (!amend_new_ids(db, ids, count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        Outcome *outcome = (Outcome *)rows[i].outcome;
        outcome->id = ids[i];
        outcome->started_usec = outcome->finished_usec;
    }
    return status_record(db, rows, count, error);
}

static bool record(MarkList *files, Db *db, GArray *rows, GError **error)
{
    FileToRecord *list = (FileToRecord *)(void *)files->list->data;
    size_t count = files->list->len;
    int64_t clock_usec = g_get_real_time() - (int64_t)count;
    for (size_t i = 0; i < count; i++)
        list[i].outcome->finished_usec = ++clock_usec;

    for (size_t at = 0; at < count; at += STEP_FILES)
        if (!list_unknown(db, files->feed, list + at, MIN(count - at, STEP_FILES), rows, error))
            return false;
    for (size_t at = 0; at < rows->len; at += STEP_FILES)
        if (!write_rows(db, &g_array_index(rows, StatusRow, at), MIN(rows->len - at, STEP_FILES),
                        error))
            return false;
    return true;
}

/* Thousands of locks would not fit in the server's table. None is needed against a load, which is
 * simply taken to have come first; the lock of the empty name keeps out another mark-loaded. */
bool mark_list_record(MarkList *files, Db *db, size_t *recorded, GError **error)
{
    Fingerprint nameless = {0};
    fingerprint_name(&nameless, "");
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(StatusRow));
    bool written = schema_ensure(db, error) && db_begin(db, error) &&
                   amend_lock_keys(db, files->feed->name, &nameless.keys, error) &&
                   record(files, db, rows, error);
    *recorded = rows->len;
    return db_end(db, written, error);
}

static char *unquote(char *text)
{
    size_t length = strlen(text);
    if (length < 2 || text[0] != '"' || text[length - 1] != '"')
        return g_strdup(text);
    GString *inner = g_string_new_len(text + 1, (gssize)length - 2);
    g_string_replace(inner, "\"\"", "\"", 0);
    return g_string_free(inner, FALSE);
}

/* Only a feed that watches sub-folders has them in its names. */
static char *name_of(const Feed *feed, char *line)
{
    g_autofree char *path = g_strdelimit(unquote(g_strstrip(line)), "\\", '/');
    bool relative = path[0] != '/' && !(g_ascii_isalpha(path[0]) && path[1] == ':');
    if (relative && feed->recursive)
        return g_strdup(path + (g_str_has_prefix(path, "./") ? 2 : 0));
    return g_strdup(match_delivery_name(feed, path));
}

static void add_names(const Feed *feed, char *text, GPtrArray *names)
{
    char *rest = text;
    for (char *line = strsep(&rest, "\r\n"); line; line = strsep(&rest, "\r\n")) {
        g_autofree char *name = name_of(feed, line + byte_order_mark_length(line));
        if (*name)
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
}

GPtrArray *mark_loaded_read_names(const Feed *feed, FILE *file, const char *path, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *line = NULL;
    size_t capacity = 0;
    ssize_t length = 0;
    for (size_t number = 1; (length = getline(&line, &capacity, file)) >= 0; number++) {
        if (!g_utf8_validate(line, length, NULL)) {
            error_set(error, FAULT_USAGE,
                      "%s: line %zu is not UTF-8. Convert the list, as with `iconv -f "
                      "UTF-16 -t UTF-8` or `iconv -f CP1252 -t UTF-8`",
                      path, number);
            return NULL;
        }
        add_names(feed, line, names);
    }
    if (!ferror(file))
        return g_steal_pointer(&names);
    error_set(error, FAULT_USAGE, "cannot read %s: %s", path, g_strerror(errno));
    return NULL;
}
