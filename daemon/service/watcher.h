/* inotify, shared by all feeds. It only tells of files sooner than the next scan would. */
#pragma once

#include "spool/queue.h"

#include <systemd/sd-event.h>

typedef enum {
    UPSET_NEW_FOLDER,  /* a sub-folder appeared */
    UPSET_LOST_FOLDER, /* a watched folder was moved, removed or unmounted */
    UPSET_OVERFLOW,    /* events were lost */
} Upset;

/* Called on the loop. They must not call the watcher. `name` is relative to `incoming`. */
typedef struct {
    void (*on_file)(void *owner, const char *name, FileEvent notice);
    void (*on_upset)(void *owner, Upset upset);
} WatcherCalls;

typedef struct Watcher Watcher;

Watcher *watcher_new(sd_event *loop, WatcherCalls calls);
void watcher_free(Watcher *watcher);

/* From any thread: watches an open folder, or renews its watch. Returns false with errno set. */
bool watcher_add(Watcher *watcher, void *owner, int folder, const char *name, uint64_t round);

/* Ends the owner's watches that were not renewed in this round. Round 0 ends them all. */
void watcher_sweep(Watcher *watcher, const void *owner, uint64_t round);
