/* Why a file did not load, as a code that programs can rely on. The English beside it may
 * change. */
#pragma once

/* Each code's name is stored in status rows, so a released one is never renamed. */
#define FAILURES(X)                                                                                \
    X(AMBIGUOUS_HEADER, "ambiguous_header")                                                        \
    X(AMBIGUOUS_VALUE, "ambiguous_value")                                                          \
    X(BAD_MARKER, "bad_marker")                                                                    \
    X(BAD_ROWS, "bad_rows")                                                                        \
    X(CASCADE, "cascade")                                                                          \
    X(CHECKSUM, "checksum")                                                                        \
    X(CONVERTER, "converter")                                                                      \
    X(CORRUPT, "corrupt")                                                                          \
    X(DATABASE_REFUSED, "database_refused")                                                        \
    X(DECRYPTION, "decryption")                                                                    \
    X(EARLIER_ROWS, "earlier_rows")                                                                \
    X(ENCODING, "encoding")                                                                        \
    X(EXTRA_COLUMNS, "extra_columns")                                                              \
    X(FILE_NAME, "file_name")                                                                      \
    X(FOOTER, "footer")                                                                            \
    X(LAYOUT, "layout")                                                                            \
    X(MISSING_COLUMNS, "missing_columns")                                                          \
    X(NO_ROWS, "no_rows")                                                                          \
    X(NOT_A_FILE, "not_a_file")                                                                    \
    X(NOT_FOUND, "not_found")                                                                      \
    X(SIGNATURE, "signature")                                                                      \
    X(SHRINK, "shrink")                                                                            \
    X(TOO_LARGE, "too_large")                                                                      \
    X(TOTAL_ROW, "total_row")                                                                      \
    X(UNPROTECTED, "unprotected")                                                                  \
    X(UNRECORDED, "unrecorded") /* it failed before codes were stored */                           \
    X(UNSUPPORTED_FORMAT, "unsupported_format")                                                    \
    X(ZIP_MEMBERS, "zip_members")

typedef enum {
    FAILURE_NONE,
#define FAILURE_CONSTANT(constant, name) FAILURE_##constant,
    FAILURES(FAILURE_CONSTANT)
#undef FAILURE_CONSTANT
} Failure;

/* NULL for FAILURE_NONE. */
const char *failure_name(Failure failure);

/* FAILURE_NONE for NULL, and for a name that only a later release knows. */
Failure failure_from_name(const char *name);
