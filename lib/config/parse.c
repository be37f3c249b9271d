#include "config/parse.h"

#include "base/text.h"
#include "config/nearest.h"

const char *value_string(const SettingValue *value, GError **error)
{
    const char *string = config_setting_get_string(value->node);
    if (string && g_utf8_validate(string, -1, NULL))
        return arena_keep(value->arena, g_strdup(string));
    node_fail(value->node, error, "%s must be %s", value->setting->name,
              string ? "UTF-8 text; save the file as UTF-8" : "a string in double quotes");
    return NULL;
}

bool value_refuse(const SettingValue *value, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *complaint = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *quoted = text_quote(text_of(config_setting_get_string(value->node)));
    return node_fail(value->node, error, "%s = %s %s", value->setting->name, quoted, complaint);
}

bool parse_boolean(const SettingValue *value, GError **error)
{
    if (config_setting_type(value->node) != CONFIG_TYPE_BOOL)
        return node_fail(value->node, error, "%s must be true or false, without quotes",
                         value->setting->name);
    *(bool *)value->field = config_setting_get_bool(value->node);
    return true;
}

bool parse_integer(const SettingValue *value, GError **error)
{
    const Setting *setting = value->setting;
    int type = config_setting_type(value->node);
    if (type != CONFIG_TYPE_INT && type != CONFIG_TYPE_INT64)
        return node_fail(value->node, error, "%s must be a whole number, without quotes",
                         setting->name);
    int64_t number = config_setting_get_int64(value->node);
    if (number < setting->min || number > setting->max)
        return node_fail(value->node, error,
                         "%s must be from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT, setting->name,
                         setting->min, setting->max);
    *(int64_t *)value->field = number;
    return true;
}

bool parse_workers(const SettingValue *value, GError **error)
{
    int64_t number = 0;
    SettingValue wide = *value;
    wide.field = &number;
    if (!parse_integer(&wide, error))
        return false;
    *(unsigned *)value->field = (unsigned)number;
    return true;
}

bool parse_choice(const SettingValue *value, GError **error)
{
    Nearest nearest = {.wanted = value_string(value, error)};
    if (!nearest.wanted)
        return false;

    g_autoptr(GString) valid = g_string_new(NULL);
    for (unsigned i = 0; value->setting->choices[i]; i++) {
        const char *choice = value->setting->choices[i];
        if (!*choice)
            continue;
        if (g_str_equal(choice, nearest.wanted)) {
            *(unsigned *)value->field = i;
            return true;
        }
        nearest_offer(&nearest, choice);
        g_string_append_printf(valid, "%s\"%s\"", valid->len ? ", " : "", choice);
    }
    return value_refuse(value, error, "is not one of %s; did you mean \"%s\"?", valid->str,
                        nearest.best);
}

bool parse_choices(const SettingValue *value, GError **error)
{
    bool is_list = config_setting_is_array(value->node) || config_setting_is_list(value->node);
    unsigned count = is_list ? (unsigned)config_setting_length(value->node) : 1;
    unsigned bits = 0;
    for (unsigned i = 0; i < count; i++) {
        unsigned choice = 0;
        SettingValue element = *value;
        element.node = is_list ? config_setting_get_elem(value->node, i) : value->node;
        element.field = &choice;
        if (!parse_choice(&element, error))
            return false;
        bits |= 1U << choice;
    }
    *(unsigned *)value->field = bits;
    return true;
}

bool parse_string(const SettingValue *value, GError **error)
{
    const char **field = value->field;
    *field = value_string(value, error);
    return *field != NULL;
}

bool parse_filled_string(const SettingValue *value, GError **error)
{
    const char **field = value->field;
    return parse_string(value, error) && (**field || value_refuse(value, error, "cannot be empty"));
}

bool parse_optional_string(const SettingValue *value, GError **error)
{
    const char **field = value->field;
    if (!parse_string(value, error))
        return false;
    if (!**field)
        *field = NULL;
    return true;
}

bool parse_list(const SettingValue *value, Parser *parse, GError **error)
{
    bool is_list = config_setting_is_array(value->node) || config_setting_is_list(value->node);
    unsigned count = is_list ? (unsigned)config_setting_length(value->node) : 1;
    if (count < value->setting->min)
        return node_fail(value->node, error, "%s cannot be an empty list", value->setting->name);

    void **items = arena_keep(value->arena, g_new0(void *, (size_t)count + 1));
    for (unsigned i = 0; i < count; i++) {
        SettingValue element = *value;
        element.node = is_list ? config_setting_get_elem(value->node, i) : value->node;
        element.field = &items[i];
        if (!parse(&element, error))
            return false;
    }
    *(void ***)value->field = items;
    return true;
}

bool parse_strings(const SettingValue *value, GError **error)
{
    return parse_list(value, value->setting->min > 0 ? parse_filled_string : parse_string, error);
}
