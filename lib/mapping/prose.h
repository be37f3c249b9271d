/* Whether a field's text reads like what people write around a table, and not like a value. */
#pragma once

#include "base/text.h"

size_t prose_count_words(Text text);

bool prose_has_digit(Text text);

/* Most of its words are capitalized, as in "Smith and Sons Trading Co." */
bool prose_looks_like_name(Text text);

/* "Source:" or "Printed by", but not the drive "C:". */
bool prose_is_caption(Text text);

/* A query tool's last line, such as "(2 rows affected)". */
bool prose_is_row_count(Text text);

/* Whether the text reads as a remark, in a field whose rows have up to `usual` words. */
bool prose_is_remark(Text text, size_t usual);

/* A word such as "End" or "Confidential". */
bool prose_closes_report(Text text);
