/* File names, which are any bytes but '/' and at most NAME_MAX of them. No I/O. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* What follows the last '/'. */
const char *name_base(const char *path);

/* In any letter case. */
bool name_has_suffix(const char *name, const char *suffix);

extern const char *const COMPRESSION_SUFFIXES[]; /* NULL ends it */

/* The length of the name less its compression suffix, if it has one. */
size_t name_length_uncompressed(const char *name);

/* The same for .gpg, .pgp and .asc. */
size_t name_length_unencrypted(const char *name);

/* The folded name with `suffix`, which may be "", in place of any compression suffix. The caller
 * frees it. */
char *name_fold_with_compression(const char *name, const char *suffix);

/* The name of the log that could have been rotated to this one: "a.csv" for "a.csv.1", "a.1.csv"
 * and "a-20270104.csv". NULL if it ends in no number or date. The caller frees it. */
char *name_before_rotation(const char *name);

/* Whether it is that of a compressed file, a zip or a workbook. */
bool name_is_packed(const char *name);

/* The name of what an OpenPGP message holds: "a.csv" for "a.csv.gpg", and for "a.gpg". The caller
 * frees it. */
char *name_decrypted(const char *name);

/* Where the extension begins, with those suffixes, as in ".csv.gz.gpg"; or the name's end. */
const char *name_extension(const char *name);

/* Whether it ends so, in any letter case, but for those suffixes. */
bool name_has_extension(const char *name, const char *extension);

/* The name with `tag` before its extension, cut to `limit` bytes. The caller frees these three. */
char *name_fit(const char *name, const char *tag, size_t limit);

/* The name for an archived file's rejected lines. It may exceed NAME_MAX. `table_tag` is NULL
 * unless the feed has several tables, and `ending` is NULL for the file's own. */
char *name_of_rejects(const char *name, const char *table_tag, const char *ending);

/* What stands for one of a feed's `tables` in such a name: its own, made plain, and numbered if an
 * earlier one has the same. The caller frees it. */
char *name_table_tag(const char *const *tables, size_t index);

/* What comes before ".rejected" in such a name, to free; or NULL if it is none. */
char *name_before_rejects(const char *name);

/* Whether it is such a name, with this tag, which may be NULL. */
bool name_is_of_table_rejects(const char *name, const char *table_tag);

/* Whether it is such a name. */
bool name_is_of_rejects(const char *name);

/* Equal for names that differ only in letter case, or in how their accents are composed. The status
 * table stores a hash of it, so the rule is for good. */
char *name_fold(const char *name);

/* Whether the two fold to the same. */
bool name_equal(const char *a, const char *b);

/* Whether a glob fits the folded name, with or without its compression suffix. A glob with no '/'
 * is for the last part of a path. */
bool name_matches(const char *pattern, const char *name);
