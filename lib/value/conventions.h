/* The choices that hold for a whole file, and the evidence for them that its values have given. */
#pragma once

#include "base/dialect.h"
#include "base/error.h"
#include "value/zone.h"

typedef struct {
    DecimalMark decimal_mark;
    DateOrder date_order;
    Zone *zone;
} Conventions;

/* Starts a file with the feed's settings, which may be unknown. The zone is borrowed. */
void conventions_start(Conventions *conventions, DecimalMark decimal_mark, DateOrder date_order,
                       Zone *zone);

/* The whole file has been surveyed and more proof will not come: a comma-delimited file whose
 * decimal mark is still unknown now takes the point. */
void conventions_conclude(Conventions *conventions, bool comma_delimited);

/* At the end of a file. Fails with FAULT_FILE, naming the setting, if its values proved both of
 * two choices while some other value was read by one of them. */
MUST_CHECK bool conventions_check(const Conventions *conventions, GError **error);
