#include "mapping/exact_sum.h"

#include <inttypes.h>

#define GROUP_DIGITS 4
#define GROUP_BASE 10000
#define SIGN_NEGATIVE 0x4000

/* A datum has its length, and then these 16-bit words. */
enum {
    WORD_GROUP_COUNT,
    WORD_WEIGHT,
    WORD_SIGN,
    WORD_SCALE,
    WORD_FIRST_GROUP,
};

static int word(const Buffer *datum, int index)
{
    uint16_t value;
    memcpy(&value, datum->data + sizeof(uint32_t) + sizeof value * (size_t)index, sizeof value);
    return (int16_t)be16toh(value);
}

bool exact_sum_add(ExactSum *sum, const Buffer *datum)
{
    int count = word(datum, WORD_GROUP_COUNT);
    int highest = word(datum, WORD_WEIGHT) + EXACT_SUM_FRACTION_GROUPS;
    int sign = word(datum, WORD_SIGN);
    if ((sign != 0 && sign != SIGN_NEGATIVE) || highest >= 2 * EXACT_SUM_FRACTION_GROUPS ||
        highest + 1 < count)
        return false;
    for (int i = 0; i < count; i++)
        sum->groups[highest - i] += (int64_t)(sign ? -1 : 1) * word(datum, WORD_FIRST_GROUP + i);
    sum->scale = MAX(sum->scale, (size_t)word(datum, WORD_SCALE));
    return true;
}

/* The sum times `sign`, with every group but the highest from 0 to 9999. */
static ExactSum carried(const ExactSum *sum, int sign)
{
    ExactSum result = {.scale = sum->scale};
    int64_t carry = 0;
    for (size_t i = 0; i + 1 < EXACT_SUM_GROUPS; i++) {
        int64_t value = sum->groups[i] * sign + carry;
        result.groups[i] = (value % GROUP_BASE + GROUP_BASE) % GROUP_BASE;
        carry = (value - result.groups[i]) / GROUP_BASE;
    }
    result.groups[EXACT_SUM_GROUPS - 1] = carry;
    return result;
}

bool exact_sum_equal(const ExactSum *a, const ExactSum *b)
{
    ExactSum first = carried(a, 1);
    ExactSum second = carried(b, 1);
    return memcmp(first.groups, second.groups, sizeof first.groups) == 0;
}

char *exact_sum_text(const ExactSum *sum)
{
    bool negative = carried(sum, 1).groups[EXACT_SUM_GROUPS - 1] < 0;
    ExactSum magnitude = carried(sum, negative ? -1 : 1);
    g_autoptr(GString) digits = g_string_new(NULL);
    for (size_t i = EXACT_SUM_GROUPS; i-- > 0;)
        g_string_append_printf(digits, "%0*" PRId64, GROUP_DIGITS, magnitude.groups[i]);
    size_t point = digits->len - (size_t)EXACT_SUM_FRACTION_GROUPS * GROUP_DIGITS;
    size_t first = MIN(strspn(digits->str, "0"), point - 1);
    return g_strdup_printf("%s%.*s%s%.*s", negative ? "-" : "", (int)(point - first),
                           digits->str + first, sum->scale ? "." : "", (int)sum->scale,
                           digits->str + point);
}
