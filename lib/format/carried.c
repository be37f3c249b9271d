#include "format/carried.h"

#include "format/cells.h"
#include "format/pattern.h"

typedef struct {
    LinePattern *pattern;
    Buffer lines[2]; /* the latest that matched, and the one before it */
    size_t latest;
    int64_t number; /* of the latest among all lines; 0 if it is not to be written */
    Field field;
} CarriedValue;

struct Carried {
    bool trim;
    size_t count;
    int64_t line_count;
    CarriedValue values[];
};

Carried *carried_new(const ReadOptions *options)
{
    static const char UNMATCHED[2 * TEXT_PADDING] = "no earlier line matches `from_line`";
    size_t count = options->from_line_count;
    if (count == 0)
        return NULL;
    Carried *carried = g_malloc(sizeof *carried + count * sizeof(CarriedValue));
    *carried = (Carried){options->dialect->trim, count};
    for (size_t i = 0; i < count; i++)
        carried->values[i] = (CarriedValue){pattern_new(options->from_lines[i]),
                                            .field = {text_of(UNMATCHED), FIELD_ERROR}};
    return carried;
}

void carried_free(Carried *carried)
{
    for (size_t i = 0; carried && i < carried->count; i++) {
        pattern_free(carried->values[i].pattern);
        buffer_clear(&carried->values[i].lines[0]);
        buffer_clear(&carried->values[i].lines[1]);
    }
    g_free(carried);
}

void carried_note(Carried *carried, Text line, bool is_row)
{
    static const char HAS_NUL[2 * TEXT_PADDING] =
        "what `from_line` takes has a NUL byte, which is not text";
    carried->line_count++;
    for (CarriedValue *value = carried->values; value < carried->values + carried->count; value++) {
        Text group;
        if (!pattern_find_group(value->pattern, line, &group))
            continue;
        value->latest ^= 1;
        value->number = is_row ? 0 : carried->line_count;
        Buffer *copy = &value->lines[value->latest];
        copy->length = 0;
        buffer_append(copy, line.data, line.length);
        buffer_pad(copy, TEXT_PADDING);
        group.data = copy->data + (group.data - line.data);
        value->field = (Field){carried->trim ? text_trim_blanks(group) : group, FIELD_BARE};
        if (memchr(group.data, '\0', group.length))
            value->field = (Field){text_of(HAS_NUL), FIELD_ERROR};
    }
}

void carried_fill(const Carried *carried, Field *fields)
{
    for (size_t i = 0; i < carried->count; i++)
        fields[i] = carried->values[i].field;
}

static CarriedValue *find_next_line(Carried *carried, int64_t after)
{
    CarriedValue *next = NULL;
    for (CarriedValue *value = carried->values; value < carried->values + carried->count; value++)
        if (value->number > after && (!next || value->number < next->number))
            next = value;
    return next;
}

size_t carried_write_lines(Carried *carried, const char *row_end, bool forget, Buffer *out)
{
    size_t count = 0;
    for (const CarriedValue *value = find_next_line(carried, 0); value;
         value = find_next_line(carried, value->number), count++) {
        buffer_append(out, value->lines[value->latest].data, value->lines[value->latest].length);
        buffer_append(out, row_end, strlen(row_end));
    }
    for (size_t i = 0; forget && i < carried->count; i++)
        carried->values[i].number = 0;
    return count;
}
