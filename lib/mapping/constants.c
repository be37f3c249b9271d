#include "mapping/constants.h"

#include "value/calendar.h"
#include "value/types.h"

char *constant_from_name(const GRegex *from_name, const char *name)
{
    g_autofree char *valid = text_escape(text_of(name), ESCAPE_INVALID);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(from_name, valid, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static char *format_moment(const Mapping *mapping, const Column *column, int64_t usec)
{
    bool is_date = column->type.oid == OID_DATE;
    Zone *zone = mapping->conventions.zone;
    if (is_date && zone)
        usec += USEC_PER_SECOND * zone_offset_at_utc(zone, usec / USEC_PER_SECOND + UNIX_EPOCH);
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
    g_autoptr(GDateTime) moment = g_date_time_add(epoch, usec);
    return g_date_time_format(moment, is_date ? "%F" : "%F %T.%f+00");
}

static char *meta_text(const Mapping *mapping, const Binding *binding, const Outcome *file)
{
    switch (binding->settings->meta) {
    case META_FILE_NAME:
        return text_escape(text_of(file->file_name), ESCAPE_INVALID);
    case META_FILE_PATH:
        return text_escape(text_of(file->file_path), ESCAPE_INVALID);
    case META_FILE_ID:
        return g_strdup(PARAM_INT(file->id));
    case META_LOADED_AT:
        return format_moment(mapping, binding->column, file->started_usec);
    default:
        return g_strdup("");
    }
}

bool constant_encode(const Mapping *mapping, const Binding *binding, const Outcome *file,
                     Buffer *out, GError **error)
{
    const GRegex *from_name = binding->settings->from_name;
    const char *column = binding->column->name;
    const char *name = file->origin_name ? file->origin_name : file->file_name;
    g_autofree char *value =
        from_name ? constant_from_name(from_name, name) : meta_text(mapping, binding, file);
    if (!value || (!value[0] && binding->required))
        return error_fail(error, FAILURE_FILE_NAME,
                          "column \"%s\": `from_name` finds no value in the file's name", column);

    size_t length = strlen(value);
    if (length == 0 ||
        (from_name && !binding->required && binding_is_null(binding, text_of(value)))) {
        buffer_append_32(out, UINT32_MAX);
        return true;
    }

    g_autofree char *padded = memcpy(g_malloc0(length + TEXT_PADDING), value, length);
    Text text = {padded, length};
    if (binding->encoder->encode(binding->encoder, text, out) == VALUE_OK)
        return true;

    Meta meta = binding->settings->meta;
    g_autofree char *why = encoder_explain(binding->encoder, text);
    if (meta == META_FILE_ID || meta == META_LOADED_AT)
        return error_set(error, FAULT_SETUP, "column \"%s\", filled by `meta`: %s", column, why);
    return error_fail(error, FAILURE_FILE_NAME, "column \"%s\", filled by `%s`: %s", column,
                      from_name ? "from_name" : "meta", why);
}
