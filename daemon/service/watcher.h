/* inotify, shared by all feeds. It only tells of files sooner than the next scan would. */
#pragma once

#include "spool/queue.h"

#include <systemd/sd-event.h>

typedef enum {
    FOLDER_APPEARED,    /* a sub-folder appeared */
    FOLDER_LOST,        /* a watched folder was moved, removed or unmounted */
    FOLDER_EVENTS_LOST, /* events were lost */
} FolderEvent;

/* Called on the loop. They must not call the watcher. `name` is relative to `incoming`. */
typedef struct {
    void (*on_file)(void *owner, const char *name, FileEvent event);
    void (*on_folder)(void *owner, FolderEvent event);
} WatcherCalls;

typedef struct Watcher Watcher;

Watcher *watcher_new(sd_event *loop, WatcherCalls calls);
void watcher_free(Watcher *watcher);

/* From any thread: watches an open folder, or renews its watch. Returns false with errno set. */
bool watcher_add(Watcher *watcher, void *owner, int folder, const char *name, uint64_t round);

/* Ends the owner's watches that were not renewed in this round. Round 0 ends them all. */
void watcher_sweep(Watcher *watcher, const void *owner, uint64_t round);
