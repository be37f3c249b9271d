/* Settings that are each valid, but contradict one another. `group` is where they were written. */
#pragma once

#include "config/document.h"
#include "model/feed.h"

/* Checks columns[index], by itself and against those before it. */
MUST_CHECK bool rules_check_column(const ColumnSettings *columns, size_t index, const Node *group,
                                   GError **error);

/* What the target inherited and cannot use must be gone. */
MUST_CHECK bool rules_check_target(const Target *target, const Node *group, GError **error);

/* Checks a feed whose folders are all set, and whose targets have been checked. */
MUST_CHECK bool rules_check_feed(const Feed *feed, const Node *group, GError **error);

/* Checks a feed against one written before it. */
MUST_CHECK bool rules_check_pair(const Feed *feed, const Node *group, const Feed *earlier,
                                 const Node *earlier_group, GError **error);
