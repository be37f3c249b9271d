/* What a file is, by its first bytes. Its name is never asked. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef enum {
    COMPRESSION_NONE,
    COMPRESSION_GZIP,
    COMPRESSION_ZSTD,
    COMPRESSION_BZIP2,
    COMPRESSION_XZ,
    COMPRESSION_ZIP,
} Compression;

/* "gzip" and so on; NULL for COMPRESSION_NONE. */
const char *compression_name(Compression compression);

Compression signature_compression(Text head);

#define ARMOUR_OF_MESSAGE "-----BEGIN PGP MESSAGE"
#define ARMOUR_OF_SIGNED_TEXT "-----BEGIN PGP SIGNED MESSAGE"

/* Whether it begins as a binary OpenPGP message does; and as one does, binary or armoured. */
bool signature_is_openpgp_packet(Text head);
bool signature_is_openpgp(Text head);

/* Fails with FAULT_FILE, saying what the file is, if it is of a known kind that is not text. */
MUST_CHECK bool signature_check_text(Text head, GError **error);

/* The same for a zip, by a path in it that only a workbook or a document has. */
MUST_CHECK bool signature_check_zip(GPtrArray *paths, GError **error);
