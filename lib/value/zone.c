/* GLib knows the offset at each instant, but searches for it from the start of time. So its
 * answers are kept, by spans of three days. */
#include "value/zone.h"

#include "value/calendar.h"

#include <string.h>

#define SPAN_SLOTS 8192 /* 68 years */

/* The calendar repeats every 400 years, and GLib follows a zone's rules only to the year 2999. */
#define CYCLE_SECONDS (146097 * SECONDS_PER_DAY)

typedef struct {
    uint32_t number; /* from 1; 0 in a slot that is not filled yet */
    int32_t change;  /* seconds into the span from which `after` holds */
    int32_t before;
    int32_t after;
} ZoneSpan;

struct Zone {
    GArray *changes;       /* of ZoneChange, which hold over `rules`; or NULL */
    GTimeZone *rules;      /* NULL for UTC */
    GTimeZone *since_2000; /* NULL, unless `rules` are wrong from then on */
    ZoneSpan *spans;       /* NULL if the offset never changes */
    int32_t offset;        /* which is then this */
};

static char *path_of(const char *name)
{
    const char *folder = g_getenv("TZDIR");
    return g_build_filename(folder ? folder : "/usr/share/zoneinfo", name, NULL);
}

/* Newer systems leave the files of old names, such as US/Eastern, to a package of their own. But
 * tzdata's source still says what each stands for. Returns that zone's path, or NULL. */
static char *follow_old_name(const char *name)
{
    g_autofree char *source_path = path_of("tzdata.zi");
    g_autofree char *source = NULL;
    g_autofree char *ending = g_strdup_printf(" %s", name);
    if (!g_file_get_contents(source_path, &source, NULL, NULL))
        return NULL;
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_str_has_prefix(*line, "L ") && g_str_has_suffix(*line + strlen("L "), ending)) {
            (*line)[strlen(*line) - strlen(ending)] = '\0';
            return path_of(*line + strlen("L "));
        }
    return NULL;
}

/* GLib would also take "+02:00" and "EST5", to which PostgreSQL gives other meanings, and the
 * folder holds files that are not zones. None of those starts with a capital. */
static char *find_file(const char *name)
{
    if (!g_ascii_isupper(name[0]) || strchr(name, '.'))
        return NULL;
    g_autofree char *path = path_of(name);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path)
                                                     : follow_old_name(name);
}

/* A zone's file ends with its standing rule. Ireland's alone has summer as the standard and winter
 * as the exception, and GLib puts its changes an hour out. Returns it turned round, or NULL. */
static GTimeZone *restate_standing_rule(const char *path)
{
    static const char irish[] = "\nIST-1GMT0,M10.5.0,M3.5.0/1\n";
    g_autofree char *contents = NULL;
    size_t length = 0;
    if (!g_file_get_contents(path, &contents, &length, NULL) ||
        !memmem(contents, length, irish, sizeof irish - 1))
        return NULL;
    return g_time_zone_new_identifier("GMT0IST,M3.5.0/1,M10.5.0");
}

static int find_interval(GTimeZone *rules, int64_t utc)
{
    return g_time_zone_find_interval(rules, G_TIME_TYPE_UNIVERSAL, utc - UNIX_EPOCH);
}

static int32_t search_changes(const GArray *changes, int64_t utc)
{
    guint low = 0;
    for (guint high = changes->len; high - low > 1;) {
        guint middle = (low + high) / 2;
        *(g_array_index(changes, ZoneChange, middle).utc <= utc ? &low : &high) = middle;
    }
    return g_array_index(changes, ZoneChange, low).offset;
}

static int32_t find_offset(const Zone *zone, int64_t utc)
{
    if (zone->changes)
        return search_changes(zone->changes, utc);
    GTimeZone *rules = utc >= 0 && zone->since_2000 ? zone->since_2000 : zone->rules;
    return g_time_zone_get_offset(rules, find_interval(rules, utc));
}

bool zone_is_utc(const char *name)
{
    return g_ascii_strcasecmp(name, "UTC") == 0 || strcmp(name, "Etc/UTC") == 0;
}

Zone *zone_open(const char *name, GError **error)
{
    g_autoptr(Zone) zone = g_new0(Zone, 1);
    if (zone_is_utc(name))
        return g_steal_pointer(&zone);
    g_autofree char *path = find_file(name);
    zone->rules = path ? g_time_zone_new_identifier(path) : NULL;
    if (!zone->rules) {
        g_autofree char *quoted = text_quote(text_of(name));
        error_set(error, FAULT_SETUP,
                  "timezone %s is not an IANA name, such as \"Europe/Paris\" or \"UTC\"", quoted);
        return NULL;
    }
    zone->since_2000 = restate_standing_rule(path);
    zone->offset = find_offset(zone, 0);
    if (find_interval(zone->rules, 2 * CYCLE_SECONDS) > 0)
        zone->spans = g_new0(ZoneSpan, SPAN_SLOTS);
    return g_steal_pointer(&zone);
}

Zone *zone_named(Text name)
{
    static GPrivate kept = G_PRIVATE_INIT((GDestroyNotify)g_hash_table_unref);
    if (!g_private_get(&kept))
        g_private_set(&kept, g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                   (GDestroyNotify)zone_free));
    GHashTable *zones = g_private_get(&kept);
    g_autofree char *key = g_strndup(name.data, name.length);
    Zone *zone = g_hash_table_lookup(zones, key);
    /* Doubled slashes would give one zone any number of names. */
    if (!zone && !strstr(key, "//") && (zone = zone_open(key, NULL)))
        g_hash_table_insert(zones, g_steal_pointer(&key), zone);
    return zone;
}

Zone *zone_with_changes(Zone *zone, GArray *changes)
{
    zone = zone ? zone : g_new0(Zone, 1);
    zone->changes = changes;
    g_free(zone->spans);
    zone->spans = g_new0(ZoneSpan, SPAN_SLOTS);
    return zone;
}

void zone_free(Zone *zone)
{
    if (!zone)
        return;
    g_clear_pointer(&zone->rules, g_time_zone_unref);
    g_clear_pointer(&zone->since_2000, g_time_zone_unref);
    g_clear_pointer(&zone->changes, g_array_unref);
    g_free(zone->spans);
    g_free(zone);
}

G_GNUC_NO_INLINE static ZoneSpan find_span(const Zone *zone, uint32_t number, int64_t start)
{
    ZoneSpan span = {number, ZONE_SPAN_SECONDS - 1, find_offset(zone, start),
                     find_offset(zone, start + ZONE_SPAN_SECONDS - 1)};
    for (int32_t earlier = 0; span.before != span.after && span.change - earlier > 1;) {
        int32_t middle = (earlier + span.change) / 2;
        if (find_offset(zone, start + middle) == span.before)
            earlier = middle;
        else
            span.change = middle;
    }
    return span;
}

static inline int32_t cached_offset(Zone *zone, int64_t utc)
{
    if (utc >= 2 * CYCLE_SECONDS)
        utc = utc % CYCLE_SECONDS + CYCLE_SECONDS;
    /* Every zone kept its local mean time until long after 1600. */
    uint64_t since_1600 = (uint64_t)MAX(utc + CYCLE_SECONDS, 0);
    uint32_t number = (uint32_t)(since_1600 / ZONE_SPAN_SECONDS) + 1;
    int32_t within = (int32_t)(since_1600 % ZONE_SPAN_SECONDS);
    ZoneSpan *span = &zone->spans[number % SPAN_SLOTS];
    if (span->number != number)
        *span = find_span(zone, number, (int64_t)since_1600 - within - CYCLE_SECONDS);
    return within < span->change ? span->before : span->after;
}

bool zone_find_abbreviation(const Zone *zone, const char *name, int32_t *offset)
{
    for (int month = 1; zone->rules && month <= 7; month += 6) {
        int64_t days = 0;
        calendar_days(2020, month, 15, &days);
        int interval = find_interval(zone->rules, days * SECONDS_PER_DAY);
        *offset = g_time_zone_get_offset(zone->rules, interval);
        if (g_str_equal(g_time_zone_get_abbreviation(zone->rules, interval), name))
            return true;
    }
    return false;
}

int32_t zone_offset_at_utc(Zone *zone, int64_t utc)
{
    return zone->spans ? cached_offset(zone, utc) : zone->offset;
}

int32_t zone_offset_at_local(Zone *zone, int64_t local, int32_t *set_back)
{
    *set_back = 0;
    if (!zone->spans)
        return zone->offset;
    int32_t before = cached_offset(zone, local - SECONDS_PER_DAY);
    int32_t after = cached_offset(zone, local + SECONDS_PER_DAY);
    if (before == after)
        return after;
    int32_t offset = cached_offset(zone, local - after);
    bool fits_before = cached_offset(zone, local - before) == before;
    if (before > after ? fits_before && offset == after
                       : !fits_before && cached_offset(zone, local - 2 * after + before) == before)
        *set_back = before - after;
    return offset;
}
