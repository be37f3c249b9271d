#include "config/nearest.h"

#include <glib.h>
#include <string.h>

#define COMPARED_BYTES 64

/* Twice the letters to add or drop, plus three for each one to change, ignoring case. Changes cost
 * more so that a name cut short, such as "delim", is nearest to the whole. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, COMPARED_BYTES);
    size_t b_length = strnlen(b, COMPARED_BYTES);
    size_t row[COMPARED_BYTES + 1] = {0};
    for (size_t j = 0; j <= b_length; j++)
        row[j] = 2 * j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0];
        row[0] += 2;
        for (size_t j = 0; j < b_length; j++) {
            size_t changed = diagonal + (g_ascii_tolower(a[i]) == g_ascii_tolower(b[j]) ? 0 : 3);
            diagonal = row[j + 1];
            row[j + 1] = MIN(changed, MIN(row[j], diagonal) + 2);
        }
    }
    return row[b_length];
}

void nearest_offer(Nearest *nearest, const char *candidate)
{
    size_t distance = edit_distance(nearest->wanted, candidate);
    if (strcasestr(candidate, nearest->wanted) || strcasestr(nearest->wanted, candidate))
        distance /= 2;
    if (!nearest->best || distance < nearest->distance) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}
