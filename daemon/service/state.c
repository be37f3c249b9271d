#include "service/state.h"

#include "progress.h"
#include "spool/folder.h"
#include "spool/spool.h"
#include "spool/workdir.h"

#include <errno.h>

#define STATE_NAME "state.json"
#define STATE_MAX_BYTES (1 << 20)
#define FILES_TO_LIST 10

const char *state_reason(const Runner *runner)
{
    return runner->folder_pause.reason ? runner->folder_pause.reason : runner->load_pause.reason;
}

static const char *state_name(const Runner *runner)
{
    if (runner_loading(runner) > 0)
        return "loading";
    if (runner->spool_state == SPOOL_STANDBY)
        return "standby";
    if (state_reason(runner))
        return "paused";
    if (runner->listing_state != LISTING_CURRENT || runner->check_state != CHECK_PASSED)
        return "starting";
    if (runner->hold)
        return "held";
    return queue_length(runner->queue) > 0 ? "waiting" : "idle";
}

static json_t *describe_file(const char *name, const char *reason)
{
    return json_pack("{so so}", "file", output_json_text(name), "reason", output_json_text(reason));
}

static json_t *describe(const char *state, const char *reason, unsigned waiting,
                        GHashTable *unmatched)
{
    json_t *listed = json_array();
    g_autoptr(GList) names = unmatched ? g_hash_table_get_keys(unmatched) : NULL;
    names = g_list_sort(names, (GCompareFunc)strcmp);
    for (const GList *at = names; at && json_array_size(listed) < FILES_TO_LIST; at = at->next)
        json_array_append_new(listed,
                              describe_file(at->data, g_hash_table_lookup(unmatched, at->data)));
    return json_pack("{ss so sn sb sI s[] s[] sI so}", "state", state, "reason",
                     output_json_text(reason), "pid", "once", false, "waiting", (json_int_t)waiting,
                     "held_up", "loading", "unmatched", (json_int_t)g_list_length(names),
                     "unmatched_files", listed);
}

static json_t *describe_load(const LoadProgress *load)
{
    const char *name = load->file_name;
    return json_pack("{so sI sI sI sI si}", "file", output_json_text(name), "files",
                     (json_int_t)load->files, "size_bytes", (json_int_t)load->total_bytes, "bytes",
                     (json_int_t)load->bytes, "rows", (json_int_t)load->rows, "percent",
                     (int)progress_percent(load->bytes, load->total_bytes));
}

json_t *state_describe(const Runner *runner)
{
    json_t *state = describe(state_name(runner), state_reason(runner), runner_waiting(runner),
                             runner->unmatched);
    json_object_set_new(state, "pid", json_integer(getpid()));
    json_object_set_new(state, "once", json_boolean(runner->runtime->once));
    json_object_set_new(state, "overdue", json_boolean(runner->overdue));
    for (guint i = 0; i < runner->loads->len; i++) {
        const LoadProgress *load = runner->loads->pdata[i];
        if (load->files > 0)
            json_array_append_new(json_object_get(state, "loading"), describe_load(load));
    }
    g_autoptr(GPtrArray) held_up = queue_held_up(runner->queue, FILES_TO_LIST);
    for (guint i = 0; i < held_up->len; i++) {
        const Candidate *candidate = &((const QueueEntry *)held_up->pdata[i])->candidate;
        json_array_append_new(json_object_get(state, "held_up"),
                              describe_file(candidate->name, candidate_reason(candidate)));
    }
    return state;
}

json_t *state_describe_stopped(const FeedScope *scope)
{
    g_autoptr(GError) error = NULL;
    bool absent = access(scope->feed->incoming, F_OK) < 0 && errno == ENOENT;
    g_autoptr(FolderListing) scan = absent ? NULL : scan_incoming(scope, NULL, NULL, &error);
    return describe("stopped", error ? error->message : NULL,
                    spool_count_claims(scope->feed) + (scan ? scan->files->len : 0),
                    scan ? scan->unmatched : NULL);
}

bool state_write(int home, const char *text, GError **error)
{
    return file_write((FolderEntry){home, STATE_NAME}, text_of(text), WRITE_PUBLIC, error);
}

void state_forget(int home)
{
    unlinkat(home, STATE_NAME, 0);
}

json_t *state_read(const Feed *feed, GError **error)
{
    g_autofree char *path = spool_home_path(feed);
    g_auto(Fd) home = folder_open(path, feed->incoming, FOLDER_EXISTING, NULL);
    if (home < 0 && errno != ENOENT && errno != ENOTDIR)
        error_set_errno(error, "cannot look in %s (run this as root, or as pgchute's user)", path);
    if (home < 0 || !workdir_is_held(home))
        return NULL;
    g_autoptr(GString) text = file_read((FolderEntry){home, STATE_NAME}, STATE_MAX_BYTES);
    json_t *state = text ? json_loads(text->str, 0, NULL) : NULL;
    return state ? state : describe("starting", NULL, 0, NULL);
}

bool state_is_daemons(const Feed *feed)
{
    g_autoptr(json_t) state = state_read(feed, NULL);
    return json_is_integer(json_object_get(state, "pid")) &&
           json_is_false(json_object_get(state, "once"));
}
