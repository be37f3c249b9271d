#include "spool/match.h"

#include "base/name.h"
#include "model/outcome.h"
#include "spool/folder.h"

#include <string.h>

/* These bound a scan's descriptors, and leave room for the name in an archive path. */
#define FOLDER_MAX_DEPTH 32
#define FOLDER_MAX_BYTES 2048

static bool is_hidden(const char *base)
{
    return base[0] == '.' || g_str_has_prefix(base, "~$");
}

/* The suffix under which an upload or an editor keeps an unfinished file, or NULL. */
static const char *temporary_suffix(const char *base)
{
    static const char *const SUFFIXES[] = {
        ".filepart", ".part", ".partial", ".crdownload", ".download", ".tmp", ".temp", ".swp", "~",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(SUFFIXES); i++)
        if (name_has_suffix(base, SUFFIXES[i]))
            return SUFFIXES[i];
    return NULL;
}

static bool sees(const Feed *feed, const char *name)
{
    return feed->recursive || !strchr(name, '/');
}

/* How surely a name is a feed's. A mended rejects file goes where its delivery went, whose name it
 * has but for any suffix of compression. */
typedef enum {
    FIT_NONE,
    FIT_POSSIBLY,
    FIT_PROBABLY,
    FIT_SURELY,
} NameFit;

static bool fits_as_named(const Feed *feed, const char *pattern, const char *name)
{
    g_autofree char *decrypted = feed_has_keys(feed) ? name_decrypted(name) : NULL;
    return name_matches(pattern, name) || (decrypted && name_matches(pattern, decrypted));
}

/* The delivery's name in that of a rejects file, or of a rejects file's own; or NULL. */
static char *find_origin(const Feed *feed, const char *name)
{
    char *origin = NULL;
    for (char *stem = NULL; (stem = name_before_rejects(origin ? origin : name)); origin = stem) {
        char *tag = feed->target_count > 1 ? strrchr(stem, '.') : NULL;
        if (tag)
            *tag = '\0';
        g_free(origin);
    }
    return origin;
}

static NameFit fit_of(const Feed *feed, const char *pattern, const char *name)
{
    g_autofree char *origin = find_origin(feed, name);
    if (!origin)
        return fits_as_named(feed, pattern, name) ? FIT_SURELY : FIT_NONE;
    const char *encryption = name + name_length_unencrypted(name);
    g_autofree char *delivered = g_strconcat(origin, encryption, NULL);
    if (fits_as_named(feed, pattern, delivered))
        return FIT_SURELY;

    /* A zip is seldom named for the format of its files, and another compressed file mostly is. */
    const char *extension = name_extension(name_base(origin));
    bool names_format = *extension && name_has_extension(name, extension);
    NameFit fit = fits_as_named(feed, pattern, name) ? FIT_POSSIBLY : FIT_NONE;
    for (const char *const *suffix = COMPRESSION_SUFFIXES; *suffix; suffix++) {
        g_autofree char *compressed = g_strconcat(origin, *suffix, encryption, NULL);
        if (!fits_as_named(feed, pattern, compressed))
            continue;
        if (names_format != g_str_equal(*suffix, ".zip"))
            return FIT_PROBABLY;
        fit = FIT_POSSIBLY;
    }
    return fit;
}

static Match match_alone(const Feed *feed, const char *name, NameFit *best)
{
    *best = FIT_NONE;
    if (feed->done_file && name_has_suffix(name, feed->done_file))
        return MATCH_MARKER;
    /* It came back from failed/ along with its file. */
    if (name_has_suffix(name, REASON_SUFFIX))
        return MATCH_NONE;
    const char *temporary = temporary_suffix(name);
    for (const char *const *pattern = feed->match; *pattern; pattern++) {
        bool applies = *best != FIT_SURELY && (!temporary || name_has_suffix(*pattern, temporary));
        NameFit fit = applies ? fit_of(feed, *pattern, name) : FIT_NONE;
        *best = MAX(*best, fit);
    }
    if (*best != FIT_NONE)
        return MATCH_FILE;
    return temporary ? MATCH_SILENT : MATCH_NONE;
}

Match match_name(const FeedScope *scope, const char *name)
{
    if (is_hidden(name_base(name)) || !sees(scope->feed, name))
        return MATCH_SILENT;
    NameFit own_fit = FIT_NONE;
    Match own = match_alone(scope->feed, name, &own_fit);
    if (own == MATCH_MARKER || own == MATCH_SILENT)
        return own;
    for (const Feed *other = scope->feeds; other < scope->feeds + scope->feed_count; other++) {
        if (other == scope->feed || !g_str_equal(other->incoming, scope->feed->incoming) ||
            !sees(other, name))
            continue;
        NameFit their_fit = FIT_NONE;
        Match theirs = match_alone(other, name, &their_fit);
        bool earlier = other < scope->feed;
        if (theirs == MATCH_MARKER || their_fit > own_fit || (their_fit == own_fit && earlier))
            return MATCH_SILENT;
    }
    return own;
}

static bool is_folder_of(const Feed *feed, const char *path)
{
    g_autofree char *work = spool_work_root(feed);
    const char *const folders[] = {
        feed->incoming, feed->processed, feed->rejected, feed->failed, work, NULL,
    };
    return g_strv_contains(folders, path);
}

bool match_folder(const FeedScope *scope, const char *name)
{
    size_t depth = 1;
    for (const char *at = name; *at; at++)
        depth += *at == '/';
    if (!scope->feed->recursive || is_hidden(name_base(name)) || temporary_suffix(name) ||
        depth > FOLDER_MAX_DEPTH || strlen(name) > FOLDER_MAX_BYTES)
        return false;
    g_autofree char *path = g_build_filename(scope->feed->incoming, name, NULL);
    for (size_t i = 0; i < scope->feed_count; i++)
        if (is_folder_of(&scope->feeds[i], path))
            return false;
    return true;
}

const char *match_delivery_name(const Feed *feed, const char *path)
{
    const char *below = feed->recursive ? path_below(path, feed->incoming) : NULL;
    return below ? below : name_base(path);
}
