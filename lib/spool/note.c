#include "spool/note.h"

#include "spool/file.h"
#include "spool/folder.h"

#include <limits.h>

#define NOTE_PREFIX "elsewhere-"

bool note_write(int home, const char *path, GError **error)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, path, -1);
    g_autofree char *name = g_strconcat(NOTE_PREFIX, digest, NULL);
    PathAt note = {home, name};
    return file_exists(note) || (file_write(note, text_of(path), WRITE_DURABLE, error) &&
                                 folder_sync(home, "for work", error));
}

GHashTable *note_read_all(int home, GError **error)
{
    g_autoptr(GPtrArray) names = folder_list(home);
    if (!names) {
        error_set_errno(error, "cannot read the work folder");
        return NULL;
    }
    g_autoptr(GHashTable) notes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (!g_str_has_prefix(name, NOTE_PREFIX))
            continue;
        GString *path = file_read((PathAt){home, name}, PATH_MAX);
        if (!path) {
            error_set_errno(error, "cannot read %s in the work folder", name);
            return NULL;
        }
        g_hash_table_insert(notes, g_strdup(name), g_string_free(path, FALSE));
    }
    return g_steal_pointer(&notes);
}
