/* One configuration file, parsed by libconfig, and errors that point into it. */
#pragma once

#include "base/error.h"

#include <libconfig.h>

typedef struct {
    char *path;
    config_t tree;
} Document;

/* A value, a list or a group in a Document, valid as long as that is. */
typedef config_setting_t Node;

/* Returns NULL with FAULT_USAGE. */
Document *document_read(const char *path, GError **error);

/* The same for text, of which `path` says where it came from. */
Document *document_parse(const char *path, const char *written, GError **error);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

const Node *document_root(const Document *document);

/* Has the node and what is in it known by `origin`, which is borrowed, in place of `FILE:LINE`. */
void node_set_origin(Node *node, const char *origin);

/* `FILE:LINE`. The caller frees it. */
char *node_place(const Node *node);

/* The node's own name or, for an element, that of its list. */
const char *node_name(const Node *node);

/* Sets FAULT_USAGE with a printable message that begins `FILE:LINE: `. Always returns false. */
bool node_fail(const Node *node, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
