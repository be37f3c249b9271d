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

/* A mended rejects file goes where its delivery went, though a zip's is not named .zip. */
static bool fits(const Feed *feed, const char *pattern, const char *name)
{
    g_autofree char *decrypted = feed_has_keys(feed) ? name_decrypted(name) : NULL;
    if (name_matches(pattern, name) || (decrypted && name_matches(pattern, decrypted)))
        return true;
    g_autofree char *stem = name_before_rejects(name);
    char *tag = stem && feed->target_count > 1 ? strrchr(stem, '.') : NULL;
    if (!stem)
        return false;
    if (tag)
        *tag = '\0';
    const char *own = name_extension(name_base(stem));
    bool was_zip = !tag && !(*own && name_has_extension(name, own));
    g_autofree char *origin =
        g_strconcat(stem, was_zip ? ".zip" : "", name + name_length_unencrypted(name), NULL);
    return fits(feed, pattern, origin);
}

static Match match_alone(const Feed *feed, const char *name)
{
    if (feed->done_file && name_has_suffix(name, feed->done_file))
        return MATCH_MARKER;
    /* It came back from failed/ along with its file. */
    if (name_has_suffix(name, REASON_SUFFIX))
        return MATCH_NONE;
    const char *temporary = temporary_suffix(name);
    for (const char *const *pattern = feed->match; *pattern; pattern++)
        if ((!temporary || name_has_suffix(*pattern, temporary)) && fits(feed, *pattern, name))
            return MATCH_FILE;
    return temporary ? MATCH_SILENT : MATCH_NONE;
}

Match match_name(const FeedScope *scope, const char *name)
{
    if (is_hidden(name_base(name)) || !sees(scope->feed, name))
        return MATCH_SILENT;
    Match own = match_alone(scope->feed, name);
    if (own == MATCH_MARKER || own == MATCH_SILENT)
        return own;
    for (const Feed *other = scope->feeds; other < scope->feeds + scope->feed_count; other++) {
        if (other == scope->feed || !g_str_equal(other->incoming, scope->feed->incoming) ||
            !sees(other, name))
            continue;
        Match theirs = match_alone(other, name);
        bool earlier = other < scope->feed;
        if (theirs == MATCH_MARKER || (theirs == MATCH_FILE && (earlier || own == MATCH_NONE)) ||
            (own == MATCH_NONE && earlier))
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
