/* A file that pgchute has taken into a work folder, and how that folder spells it.
 *
 * Every entry is ORDER-ID-PART-NAME, so the rename that claims a file also records its place in
 * line, its id and the name that it arrived under. Most claims are that one entry. */
#pragma once

#include "base/error.h"
#include "spool/file.h"

#define CLAIM_ID_SIZE 33

typedef enum {
    PART_FILE = 'f',
    PART_MARKER = 'm',  /* its `done_file`: claimed before the file, and removed before it leaves */
    PART_NAME = 'n',    /* holds a name that is too long for NAME, which is then empty */
    PART_REJECTS = 'r', /* its rejected lines, for the first target */
    PART_MORE_REJECTS = 't', /* those for another, whose number stands in place of NAME */
    PART_DEATHS = 'd',       /* a byte for each load that began after a crash and has not ended */
} ClaimPart;

typedef struct {
    int folder; /* the work folder, borrowed from the Spool */
    uint64_t order;
    char id[CLAIM_ID_SIZE];
    char *name;           /* relative to `incoming` */
    unsigned parts;       /* those that may exist: see claim_has */
    size_t rejects_count; /* only targets below this can have rejected lines */
    unsigned deaths;      /* loads that began and did not end */
    bool recovered;
    bool in_doubt;
} Claim;

Claim *claim_new(int folder, uint64_t order, const char *name);
void claim_free(Claim *claim);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Claim, claim_free)

bool claim_has(const Claim *claim, ClaimPart part);

/* The part's name in the work folder. The caller frees it. */
char *claim_entry(const Claim *claim, ClaimPart part);

/* Renames the marker, if it has a name, and then the file. On failure both stay, and errno is
 * set. */
bool claim_take(Claim *claim, FolderEntry file, FolderEntry marker);

MUST_CHECK bool claim_remove_part(Claim *claim, ClaimPart part, GError **error);

/* A target's rejected lines. The first opens an empty file for writing, or returns -1. */
char *claim_rejects_entry(const Claim *claim, size_t target);
int claim_create_rejects(Claim *claim, size_t target, GError **error);

/* Removes what is left of a claim that has no file. What it cannot, the next start-up does. */
void claim_discard(Claim *claim);

/* Notes that a load begins, and then that the process outlived it. */
void claim_count_death(Claim *claim);
void claim_forget_deaths(Claim *claim);

/* Adds a work folder's claims to `claims`, oldest first. Of a claim that has no file, it puts the
 * marker back in `incoming` and removes the rest. */
MUST_CHECK bool claim_recover(int folder, int incoming, const char *done_file, GPtrArray *claims,
                              GError **error);

/* Opens the file of the claim with this UUID for reading, or returns -1. */
int claim_open_by_id(int folder, const char *uuid);

/* How many files are claimed in a work folder. */
unsigned claim_count(int folder);
