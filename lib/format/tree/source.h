/* The part of a JSON or XML document's text that is in memory. */
#pragma once

#include "format/format.h"
#include "input/encoding.h"

/* Of a byte in the document's UTF-8 text, from 1, so that 0 is before everything. */
typedef uint64_t Offset;

typedef struct {
    Decoder decoder;
    char *encoding; /* as the document declares it, or NULL */
    Buffer text;    /* TEXT_PADDING NULs follow it */
    Offset start;   /* of `text` */
    bool final;     /* `text` reaches the document's end */
    size_t step_bytes;
    uint64_t max_record_bytes;
    int stop_fd;
} Source;

/* The encoding that a document's first bytes declare, to free; or NULL. */
typedef char *EncodingFinder(Text head);

/* Starts empty. `encoding`, if it is set, overrules the document. `find` may be NULL. Close the
 * source even if this fails. */
MUST_CHECK bool source_open(Source *source, const Input *input, const ReadOptions *options,
                            EncodingFinder *find, GError **error);
void source_close(Source *source);

/* Drops the text before `keep`, and reads on. Every pointer into the text is void afterwards. Fails
 * if more than `max_record` is to be kept. `line` is that of `at`, for messages. */
MUST_CHECK bool source_extend(Source *source, Offset keep, Offset at, int64_t line, GError **error);

MUST_CHECK bool source_check_length(const Source *source, uint64_t length, int64_t line,
                                    GError **error);

static inline Offset source_offset(const Source *source, const char *at)
{
    return source->start + (Offset)(at - source->text.data);
}

static inline Offset source_end(const Source *source)
{
    return source->start + source->text.length;
}

static inline Text source_slice(const Source *source, Offset start, Offset end)
{
    return (Text){source->text.data + (start - source->start), end - start};
}
