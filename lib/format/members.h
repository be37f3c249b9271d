/* The files of a zip that `member` picks, of any format, read one after another as if they were
 * one. Their fields are matched by header, so their columns may come in any order. */
#pragma once

#include "format/format.h"

/* Opens a file that is no zip of others. `zip` is where it came from. */
typedef Reader *MemberOpener(const Input *member, const Input *zip, const ReadOptions *options,
                             GError **error);

/* Fails if the zip has a file that no table takes and `skip_members` does not cover, and with
 * FAILURE_NOT_FOUND if it has none for this table. */
Reader *members_open(const Input *zip, const ReadOptions *options, MemberOpener *open,
                     GError **error);

/* The same checks for a file that is no zip. Among several tables it stands for a zip of itself,
 * unless it is a rejects file, which is for the table that its name says. */
MUST_CHECK bool members_check_lone_file(const Input *input, const Dialect *dialect, GError **error);
