/* What `init` prints and `load --create` makes: a table and a feed for a sample file. */
#pragma once

#include "config/setting_list.h"
#include "infer/member_kinds.h"

typedef struct {
    const char *sample_name;  /* without its folder */
    const char *name;         /* of the table and the feed; NULL: after the sample */
    const SettingList *given; /* the user's own settings, which win over any that are inferred */
    const Feed *feed;         /* made of those */
    const Inference *inference;
    const GPtrArray *kinds; /* of MemberKind, for a zip, in place of `inference`; or NULL */
} Proposal;

/* Both append whole lines, in which nothing from the sample can act on a terminal. `sql_name` is
 * the table's quoted name, or NULL. */
void proposal_write_table(const Proposal *proposal, const char *sql_name, GString *out);
void proposal_write_feed(const Proposal *proposal, GString *out);

/* Adds the feed's settings, but for its name, folder, table and `match`. */
void proposal_add_settings(const Proposal *proposal, SettingList *settings);
