/* Inside a Queue: where each entry stands. */
#pragma once

#include "spool/queue.h"

struct Queue {
    bool ordered;
    uint64_t next_arrival;
    unsigned taken;
    GHashTable *entries;  /* the set of them all */
    GHashTable *incoming; /* name -> the latest entry of that name in the folder */
    GHashTable *holders;  /* folded name -> the entry that must end before others of it begin */
    GSequence *line;      /* by turn */
    GSequence *asleep;    /* by due time */
};

/* Puts the entry in line if it is due or holds its place, and to sleep if not. */
void line_enter(Queue *queue, Entry *entry, int64_t due_usec, bool holds_place);
void line_lift(Entry *entry);

/* Returns false if the entry must follow another of its name instead. */
bool line_hold_name(Queue *queue, Entry *entry);
void line_pass_name_on(Queue *queue, Entry *entry);
