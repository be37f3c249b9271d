#include "format/joined_layout.h"

static size_t count_taken_names(const ReadOptions *options, const char *const *header, size_t count)
{
    size_t taken = 0;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *folded = text_fold_name(text_of(header[i]));
        size_t name = 0;
        while (name < options->name_count && !g_str_equal(options->names[name], folded))
            name++;
        taken += name < options->name_count;
    }
    return taken;
}

JoinedLayout joined_layout_new(const Layout *first, const ReadOptions *options)
{
    JoinedLayout joined = {*first, options,
                           g_ptr_array_new_full((guint)first->field_count + 1, g_free)};
    if (!first->header)
        return joined;
    for (size_t i = 0; i < first->field_count; i++)
        g_ptr_array_add(joined.header, g_strdup(first->header[i]));
    joined.layout.header = (const char *const *)joined.header->pdata;
    joined.first_taken_count = count_taken_names(options, first->header, first->field_count);
    return joined;
}

void joined_layout_clear(JoinedLayout *joined)
{
    g_clear_pointer(&joined->header, g_ptr_array_unref);
    g_free(joined->fields);
}

static bool is_same_name(const char *a, const char *b, bool exactly)
{
    return exactly ? g_str_equal(a, b) : text_names_equal(a, b);
}

/* Gives each field the slot of its name, exact names first, and a new one if the name is new. */
static size_t *find_slots(GPtrArray *header, const Layout *layout)
{
    size_t *slots = g_new(size_t, layout->field_count);
    g_autofree bool *used = g_new0(bool, header->len);
    guint known = header->len;
    for (size_t i = 0; i < layout->field_count; i++)
        slots[i] = NO_FIELD;
    for (int exactly = 1; exactly >= 0; exactly--)
        for (size_t i = 0; i < layout->field_count; i++)
            for (guint slot = 0; slot < known && slots[i] == NO_FIELD; slot++)
                if (!used[slot] && is_same_name(header->pdata[slot], layout->header[i], exactly))
                    used[slots[i] = slot] = true;
    for (size_t i = 0; i < layout->field_count; i++) {
        if (slots[i] != NO_FIELD)
            continue;
        slots[i] = header->len;
        g_ptr_array_add(header, g_strdup(layout->header[i]));
    }
    return slots;
}

bool layouts_have_same_header(const Layout *a, const Layout *b)
{
    if (a->field_count != b->field_count)
        return false;
    for (size_t i = 0; a->header && b->header && i < a->field_count; i++)
        if (!g_str_equal(a->header[i], b->header[i]))
            return false;
    return !a->header == !b->header;
}

bool joined_layout_add(JoinedLayout *joined, const Layout *part, size_t **slots)
{
    const ReadOptions *options = joined->options;
    Layout *layout = &joined->layout;
    if (!part->header || !layout->header || options->field_count + options->span_count > 0)
        return part->field_count == layout->field_count &&
               (options->name_count == 0 || layouts_have_same_header(part, layout));
    *slots = find_slots(joined->header, part);
    layout->header = (const char *const *)joined->header->pdata;
    layout->field_count = joined->header->len;
    size_t taken = count_taken_names(options, layout->header, layout->field_count);
    size_t own = count_taken_names(options, part->header, part->field_count);
    if (part->records)
        return own > 0 || taken == 0;
    return taken == joined->first_taken_count && taken == own;
}

void joined_layout_arrange(JoinedLayout *joined, const Layout *part, const size_t *slots,
                           Record *record)
{
    static const char NOTHING[TEXT_PADDING];
    const Layout *layout = &joined->layout;
    if (record->problem || (!slots && part->field_count == layout->field_count))
        return;
    if (!joined->fields)
        joined->fields = g_new(Field, layout->field_count + layout->carried_count);
    for (size_t i = 0; part->field_count < layout->field_count && i < layout->field_count; i++)
        joined->fields[i] = (Field){{NOTHING, 0}, FIELD_ABSENT};
    for (size_t i = 0; i < part->field_count; i++)
        joined->fields[slots ? slots[i] : i] = record->fields[i];
    for (size_t i = 0; i < layout->carried_count; i++)
        joined->fields[layout->field_count + i] = record->fields[part->field_count + i];
    record->fields = joined->fields;
}

size_t joined_layout_source(const size_t *slots, size_t count, size_t field)
{
    for (size_t i = 0; i < count; i++)
        if ((slots ? slots[i] : i) == field)
            return i;
    return NO_FIELD;
}
