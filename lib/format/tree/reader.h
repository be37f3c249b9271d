/* The reader that JSON and XML share, each with its own Syntax.
 *
 *   a survey walks the document, or its start > the tree of its paths > the records and their
 * fields a second walk stops at each record, and the tree then holds its values a third, only for a
 * value such as ../id that has not come yet, runs ahead to fetch it */
#pragma once

#include "format/filter.h"
#include "format/tree/fields.h"

typedef struct LookAhead LookAhead;

typedef struct {
    Reader base;
    const Syntax *syntax;
    Input input;
    ReadOptions options;
    Layout layout;
    Tree tree;
    Walker walker;
    FieldList *list;
    LineFilter *filter;   /* NULL unless the records are lines, and some may be left out */
    bool is_sampled;      /* the survey stopped early */
    size_t checked_bytes; /* the size of the tree when that was last found to be harmless */
    bool is_lines;
    bool counts_lines; /* a place is a line, and not the number of a record */
    int64_t *lines;    /* of the latest records, by ordinal, in a ring */

    /* The latest record. */
    const TreeNode *record; /* or NULL */
    GArray *sources;
    Field *fields;

    LookAhead *look_aheads[TREE_MAX_DEPTH + 1]; /* by the depth of the scope; most are NULL */
} TreeReader;

/* The members of a Format. */
Reader *tree_reader_open(const Format *format, const Syntax *syntax, const Input *input,
                         const ReadOptions *options, GError **error);
ReadStep tree_reader_next(Reader *base, Record *record, GError **error);
uint64_t tree_reader_position(const Reader *base);
char *tree_reader_describe(const Reader *base, Place place, size_t field);
RejectsWriter *tree_reader_write_rejects(const Reader *base, int fd);
void tree_reader_free(Reader *base);
