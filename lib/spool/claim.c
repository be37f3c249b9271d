#include "spool/claim.h"

#include "base/name.h"
#include "spool/folder.h"
#include "spool/marker.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/random.h>

#define ID_AT 17
#define PART_AT (ID_AT + CLAIM_ID_SIZE)
#define NAME_AT (PART_AT + 2)

static unsigned bit_of(ClaimPart part)
{
    return 1U << (part - 'a');
}

bool claim_has(const Claim *claim, ClaimPart part)
{
    return claim->parts & bit_of(part);
}

static char *encode_name(const char *name)
{
    GString *encoded = g_string_new(name);
    g_string_replace(encoded, "%", "%25", 0);
    g_string_replace(encoded, "/", "%2F", 0);
    return g_string_free(encoded, FALSE);
}

Claim *claim_new(int folder, uint64_t order, const char *name)
{
    Claim claim = {.folder = folder, .order = order, .name = g_strdup(name)};
    uint64_t random[2];
    if (TEMP_FAILURE_RETRY(getrandom(random, sizeof random, 0)) != sizeof random)
        g_error("the kernel gives no random numbers: %s", g_strerror(errno));
    g_snprintf(claim.id, sizeof claim.id, "%016" PRIx64 "%016" PRIx64, random[0], random[1]);
    g_autofree char *encoded = encode_name(name);
    if (NAME_AT + strlen(encoded) > NAME_MAX)
        claim.parts = bit_of(PART_NAME);
    return g_memdup2(&claim, sizeof claim);
}

void claim_free(Claim *claim)
{
    g_free(claim->name);
    g_free(claim);
}

char *claim_entry(const Claim *claim, ClaimPart part)
{
    g_autofree char *name = encode_name(claim_has(claim, PART_NAME) ? "" : claim->name);
    return g_strdup_printf("%016" PRIx64 "-%s-%c-%s", claim->order, claim->id, part, name);
}

char *claim_rejects_entry(const Claim *claim, size_t target)
{
    return target == 0 ? claim_entry(claim, PART_REJECTS)
                       : g_strdup_printf("%016" PRIx64 "-%s-%c-%zu", claim->order, claim->id,
                                         PART_MORE_REJECTS, target);
}

static int create_entry(const Claim *claim, const char *entry, GError **error)
{
    int fd =
        openat(claim->folder, entry, O_RDWR | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0664);
    if (fd < 0)
        error_set_errno(error, "cannot create a file in the work folder");
    return fd;
}

/* Opens an empty part for writing, or returns -1. */
static int create_part(Claim *claim, ClaimPart part, GError **error)
{
    g_autofree char *entry = claim_entry(claim, part);
    claim->parts |= bit_of(part);
    return create_entry(claim, entry, error);
}

int claim_create_rejects(Claim *claim, size_t target, GError **error)
{
    g_autofree char *entry = claim_rejects_entry(claim, target);
    claim->rejects_count = MAX(claim->rejects_count, target + 1);
    return create_entry(claim, entry, error);
}

bool claim_remove_part(Claim *claim, ClaimPart part, GError **error)
{
    if (!claim_has(claim, part))
        return true;
    g_autofree char *entry = claim_entry(claim, part);
    if (!folder_remove(claim->folder, entry, error))
        return false;
    claim->parts &= ~bit_of(part);
    return true;
}

static bool record_long_name(Claim *claim)
{
    if (!claim_has(claim, PART_NAME))
        return true;
    g_auto(Fd) fd = create_part(claim, PART_NAME, NULL);
    return fd >= 0 && fd_write(fd, claim->name, strlen(claim->name), "", NULL) && fsync(fd) == 0 &&
           folder_sync(claim->folder, "", NULL);
}

static bool take_part(Claim *claim, ClaimPart part, FolderEntry from)
{
    g_autofree char *entry = claim_entry(claim, part);
    FolderEntry to = {claim->folder, entry};
    if (!file_rename(from, to)) {
        /* Over NFS, a rename that reports failure may have happened. */
        int number = errno;
        if (!file_exists(to)) {
            errno = number;
            return false;
        }
    }
    claim->parts |= bit_of(part);
    return true;
}

/* Where a newer marker has the name, that one stands for both. */
static bool return_marker(Claim *claim, FolderEntry to)
{
    g_autofree char *entry = claim_entry(claim, PART_MARKER);
    return file_rename((FolderEntry){claim->folder, entry}, to) || errno == EEXIST;
}

void claim_discard(Claim *claim)
{
    for (; claim->rejects_count > 0; claim->rejects_count--) {
        g_autofree char *entry = claim_rejects_entry(claim, claim->rejects_count - 1);
        if (!folder_remove(claim->folder, entry, NULL))
            return;
    }

    /* The name goes last, since the other parts are spelled by whether there is one. */
    static const ClaimPart PARTS[] = {PART_MARKER, PART_DEATHS, PART_NAME};
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS); i++)
        if (!claim_remove_part(claim, PARTS[i], NULL))
            return;
}

bool claim_take(Claim *claim, FolderEntry file, FolderEntry marker)
{
    if (record_long_name(claim) && (!marker.name || take_part(claim, PART_MARKER, marker)) &&
        take_part(claim, PART_FILE, file))
        return true;
    int number = errno;
    if (!claim_has(claim, PART_MARKER) || return_marker(claim, marker))
        claim_discard(claim);
    errno = number;
    return false;
}

/* The count is the part's length. It only orders the work, so a failure here stops nothing. */
void claim_count_death(Claim *claim)
{
    g_auto(Fd) fd = create_part(claim, PART_DEATHS, NULL);
    if (fd >= 0 && ftruncate(fd, claim->deaths + 1) == 0)
        claim->deaths++;
}

void claim_forget_deaths(Claim *claim)
{
    if (claim_remove_part(claim, PART_DEATHS, NULL))
        claim->deaths = 0;
    claim->recovered = false;
}

static bool is_entry(const char *entry)
{
    const char *hex = "0123456789abcdef";
    return strlen(entry) >= NAME_AT && strspn(entry, hex) == ID_AT - 1 &&
           strspn(entry + ID_AT, hex) == CLAIM_ID_SIZE - 1 && g_ascii_islower(entry[PART_AT]);
}

static GString *read_part(const Claim *claim, ClaimPart part)
{
    g_autofree char *entry = claim_entry(claim, part);
    return file_read((FolderEntry){claim->folder, entry}, PATH_MAX);
}

static void add_entry(Claim *claim, const char *entry)
{
    ClaimPart part = (ClaimPart)entry[PART_AT];
    guint64 target = 0;
    claim->parts |= bit_of(part);
    if (part == PART_REJECTS ||
        (part == PART_MORE_REJECTS &&
         g_ascii_string_to_unsigned(entry + NAME_AT, 10, 1, G_MAXUINT16, &target, NULL)))
        claim->rejects_count = MAX(claim->rejects_count, target + 1);
}

/* Gathers the entries of one claim, which sort together, and advances `*at` past them. */
static Claim *gather(int folder, const GPtrArray *entries, guint *at)
{
    const char *first = entries->pdata[*at];
    Claim claim = {.folder = folder, .recovered = true, .in_doubt = true};
    claim.order = g_ascii_strtoull(first, NULL, 16);
    g_strlcpy(claim.id, first + ID_AT, sizeof claim.id);
    claim.name = g_uri_unescape_string(first + NAME_AT, NULL);
    for (; *at < entries->len && !strncmp(entries->pdata[*at], first, PART_AT); (*at)++)
        if (is_entry(entries->pdata[*at]))
            add_entry(&claim, entries->pdata[*at]);
    return g_memdup2(&claim, sizeof claim);
}

static bool stays_inside(const char *name)
{
    return name && *name && *name != '/' && *name != '.' && !strstr(name, "/.");
}

static bool read_details(Claim *claim)
{
    if (claim_has(claim, PART_NAME)) {
        GString *name = read_part(claim, PART_NAME);
        if (!name)
            return false;
        g_free(claim->name);
        claim->name = g_string_free(name, FALSE);
    }
    if (claim->name && claim_has(claim, PART_DEATHS)) {
        g_autoptr(GString) tally = read_part(claim, PART_DEATHS);
        claim->deaths = tally ? (unsigned)tally->len : 0;
    }
    return claim->name != NULL;
}

static void clear_away(Claim *claim, int incoming, const char *done_file)
{
    if (claim_has(claim, PART_MARKER) && done_file && stays_inside(claim->name)) {
        g_autofree char *above = g_path_get_dirname(claim->name);
        g_auto(Fd) folder = folder_open_below(incoming, above, FOLDER_EXISTING);
        g_autofree char *marker = marker_name(name_base(claim->name), done_file);
        if (!return_marker(claim, (FolderEntry){folder, marker}))
            return;
    }
    claim_discard(claim);
}

bool claim_recover(int folder, int incoming, const char *done_file, GPtrArray *claims,
                   GError **error)
{
    g_autoptr(GPtrArray) entries = folder_list(folder);
    if (!entries)
        return error_set_errno(error, "cannot read the work folder");
    for (guint at = 0; at < entries->len;) {
        const char *entry = entries->pdata[at];
        if (!is_entry(entry)) {
            at++;
            continue;
        }
        g_autoptr(Claim) claim = gather(folder, entries, &at);
        if (!read_details(claim))
            return error_set_errno(error, "cannot read %s in the work folder", entry);
        if (!claim_has(claim, PART_FILE))
            clear_away(claim, incoming, done_file);
        else if (stays_inside(claim->name))
            g_ptr_array_add(claims, g_steal_pointer(&claim));
        else
            return error_set(error, FAULT_SETUP,
                             "remove %s from the work folder: it is not a claim", entry);
    }
    return true;
}

int claim_open_by_id(int folder, const char *uuid)
{
    g_autoptr(GString) id = g_string_new(uuid);
    g_string_replace(id, "-", "", 0);
    g_autoptr(GPtrArray) entries = folder_list(folder);
    for (guint i = 0; entries && i < entries->len; i++) {
        const char *entry = entries->pdata[i];
        if (is_entry(entry) && entry[PART_AT] == PART_FILE &&
            g_str_has_prefix(entry + ID_AT, id->str))
            return openat(folder, entry, OPEN_UNTRUSTED);
    }
    return -1;
}

unsigned claim_count(int folder)
{
    g_autoptr(GPtrArray) entries = folder_list(folder);
    unsigned count = 0;
    for (guint i = 0; entries && i < entries->len; i++) {
        const char *entry = entries->pdata[i];
        count += is_entry(entry) && entry[PART_AT] == PART_FILE;
    }
    return count;
}
