#include "mapping/control_totals.h"

#include "mapping/exact_sum.h"
#include "mapping/nulls.h"
#include "value/cursor.h"

#include <inttypes.h>

typedef struct {
    const Binding *binding;
    size_t field;     /* or NO_FIELD */
    Encoder *encoder; /* of numeric, whatever the column's type, which its sum may not fit */
    Encoder *typed_encoder;
    ExactSum sum;
    int64_t unreadable_count;
} ControlTotal;

struct ControlTotals {
    Mapping *mapping;
    Buffer datum;
    size_t count;
    ControlTotal columns[];
};

static bool takes_total(const Mapping *mapping, GRegex *footer, const char *name)
{
    for (size_t i = 0; i < mapping->table->column_count; i++)
        if (g_strcmp0(mapping->bindings[i].total_name, name) == 0)
            return g_str_equal(g_regex_get_pattern(mapping->target->dialect.footer),
                               g_regex_get_pattern(footer));
    return false;
}

bool control_totals_check_names(const Mapping *const *mappings, size_t count, GError **error)
{
    for (size_t i = 0; i < count; i++) {
        GRegex *footer = mappings[i]->target->dialect.footer;
        g_auto(GStrv) names = footer_total_names(footer);
        for (char **name = names; *name; name++) {
            size_t taker = 0;
            while (taker < count && !takes_total(mappings[taker], footer, *name))
                taker++;
            if (taker == count)
                return error_set(error, FAULT_SETUP,
                                 "`footer` has a total for \"%s\", but no table takes such a "
                                 "column from the file",
                                 *name);
        }
    }
    return true;
}

static Encoder *numeric_encoder(const Binding *binding, Conventions *conventions, bool is_typed)
{
    static const ValueType NUMERIC = {.name = (char *)"numeric", .oid = OID_NUMERIC, .typmod = -1};
    ColumnSettings settings = {.implied_decimals = binding->settings->implied_decimals,
                               .overpunch = binding->settings->overpunch,
                               .negative = binding->settings->negative};
    return encoder_new(&NUMERIC, is_typed ? NULL : &settings, conventions, NULL);
}

ControlTotals *control_totals_new(Mapping *mapping, const Plan *plan)
{
    size_t count = 0;
    for (size_t i = 0; i < mapping->table->column_count; i++)
        count += mapping->bindings[i].total_name != NULL;
    if (count == 0)
        return NULL;
    ControlTotals *totals = g_malloc0(sizeof(ControlTotals) + count * sizeof(ControlTotal));
    totals->mapping = mapping;
    for (const Binding *binding = mapping->bindings; totals->count < count; binding++) {
        if (!binding->total_name)
            continue;
        ControlTotal *total = &totals->columns[totals->count++];
        *total = (ControlTotal){binding, NO_FIELD,
                                numeric_encoder(binding, &mapping->conventions, false),
                                numeric_encoder(binding, &mapping->typed_conventions, true)};
        for (size_t i = 0; i < plan->count; i++)
            if (plan->sources[i].binding == binding)
                total->field = plan->sources[i].field;
    }
    return totals;
}

void control_totals_free(ControlTotals *totals)
{
    for (size_t i = 0; i < totals->count; i++) {
        encoder_free(totals->columns[i].encoder);
        encoder_free(totals->columns[i].typed_encoder);
    }
    buffer_clear(&totals->datum);
    g_free(totals);
}

static bool add_text(ControlTotals *totals, ExactSum *sum, Encoder *encoder, Text text)
{
    totals->datum.length = 0;
    return encoder->encode(encoder, text, &totals->datum) == VALUE_OK &&
           exact_sum_add(sum, &totals->datum);
}

static bool add_field(ControlTotals *totals, ControlTotal *total, const Field *field)
{
    Text text = blanks_trim(field->text);
    return text.length == 0 || text_is_null_word(text) || binding_is_null(total->binding, text) ||
           add_text(totals, &total->sum,
                    field->kind > FIELD_QUOTED ? total->typed_encoder : total->encoder, text);
}

void control_totals_add(ControlTotals *totals, const Record *record)
{
    for (ControlTotal *total = totals->columns; total < totals->columns + totals->count; total++)
        if (total->field != NO_FIELD &&
            (record->problem || !add_field(totals, total, &record->fields[total->field])))
            total->unreadable_count++;
}

/* The footer's figure for the column, or the sum of them if there are several footers. */
typedef struct {
    const StatedTotal *last;
    bool is_number;
    ExactSum sum;
} Statement;

static Statement read_statement(ControlTotals *totals, const ControlTotal *total,
                                const Reader *reader, DecimalMark mark)
{
    Conventions conventions;
    conventions_start(&conventions, &(Target){.decimal_mark = mark}, NULL);
    g_autoptr(Encoder) encoder = numeric_encoder(total->binding, &conventions, false);
    Statement statement = {0};
    for (guint i = 0; reader->stated_totals && i < reader->stated_totals->len; i++) {
        const StatedTotal *stated = reader->stated_totals->pdata[i];
        if (!g_str_equal(stated->column, total->binding->total_name))
            continue;
        statement.last = stated;
        if (!add_text(totals, &statement.sum, stated->is_typed ? total->typed_encoder : encoder,
                      text_of(stated->figure)))
            return statement;
    }
    statement.is_number = true;
    return statement;
}

static bool refuse(const ControlTotal *total, const Statement *stated, GError **error)
{
    const char *column = total->binding->column->name;
    if (!stated->last)
        return error_fail(error, FAILURE_FOOTER, "no `footer` has a total for \"%s\"", column);
    const char *place = stated->last->place;
    if (!stated->is_number) {
        g_autofree char *shown = text_quote(text_of(stated->last->figure));
        return error_fail(error, FAILURE_FOOTER,
                          "%s: the `footer`'s total for \"%s\" is %s, which is not a number", place,
                          column, shown);
    }
    g_autofree char *said = exact_sum_text(&stated->sum);
    g_autofree char *found = exact_sum_text(&total->sum);
    g_autofree char *without =
        total->unreadable_count
            ? g_strdup_printf(", without %" PRId64 " that cannot be read", total->unreadable_count)
            : NULL;
    return error_fail(
        error, FAILURE_FOOTER,
        "%s: the `footer` says that \"%s\" adds up to %s, but the rows add up to %s%s", place,
        column, said, found, without ? without : "");
}

/* Rows of whole numbers leave the decimal mark open, and then a total may be read with either. */
static bool verify(ControlTotals *totals, const ControlTotal *total, const Reader *reader,
                   GError **error)
{
    DecimalMark mark = totals->mapping->conventions.decimal_mark;
    Statement stated = read_statement(totals, total, reader, mark ? mark : DECIMAL_POINT);
    Statement other = mark ? stated : read_statement(totals, total, reader, DECIMAL_COMMA);
    return (stated.is_number && exact_sum_equal(&stated.sum, &total->sum)) ||
           (other.is_number && exact_sum_equal(&other.sum, &total->sum)) ||
           refuse(total, stated.is_number ? &stated : &other, error);
}

bool control_totals_verify(ControlTotals *totals, const Reader *reader, GError **error)
{
    for (size_t i = 0; i < totals->count; i++)
        if (!verify(totals, &totals->columns[i], reader, error))
            return false;
    return true;
}
