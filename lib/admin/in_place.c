#include "admin/in_place.h"

#include "spool/file.h"

#include <fcntl.h>

typedef struct {
    char *claim_id;
    uint64_t stamp;
} Snapshot;

static bool place(G_GNUC_UNUSED void *context, G_GNUC_UNUSED Delivery *delivery,
                  G_GNUC_UNUSED Outcome *outcome, G_GNUC_UNUSED GError **error)
{
    return true;
}

static bool secure(G_GNUC_UNUSED void *context, Delivery *const *deliveries, size_t count,
                   GError **error)
{
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        if (fstat(deliveries[i]->fd, &status) < 0 ||
            file_stamp(&status) != ((const Snapshot *)deliveries[i]->owner)->stamp)
            return error_set(error, FAULT_REFUSED,
                             "it changed while it was being read, so none of it was loaded");
    }
    return true;
}

/* The bad rows are in rejected_row, and there is no archive for a file of them to go to. */
static int open_rejects(G_GNUC_UNUSED void *context, G_GNUC_UNUSED Delivery *delivery,
                        G_GNUC_UNUSED size_t target, GError **error)
{
    int fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        error_set_errno(error, "cannot open /dev/null");
    return fd;
}

void in_place_load(Loader *loader, const Feed *feed, Delivery *const *deliveries, size_t count,
                   ProgressHook *progress)
{
    Snapshot snapshots[BATCH_MAX_FILES];
    for (size_t i = 0; i < count; i++) {
        /* If this fails, so does the one in `secure`. */
        struct stat status = {0};
        fstat(deliveries[i]->fd, &status);
        snapshots[i] = (Snapshot){g_uuid_string_random(), file_stamp(&status)};
        deliveries[i]->claim_id = snapshots[i].claim_id;
        deliveries[i]->size = (uint64_t)status.st_size;
        deliveries[i]->owner = &snapshots[i];
        deliveries[i]->in_place = true;
    }
    LoadHooks hooks = {
        .place = place, .secure = secure, .open_rejects = open_rejects, .progress = progress};
    loader_load(loader, feed, deliveries, count, &hooks);
    for (size_t i = 0; i < count; i++) {
        g_free(snapshots[i].claim_id);
        deliveries[i]->claim_id = deliveries[i]->owner = NULL;
    }
}
