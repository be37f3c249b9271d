#include "write/parents_first.h"

#include "write/sql.h"
#include "write/stage.h"
#include "write/statement.h"

typedef enum {
    UNVISITED,
    ON_PATH,
    AWAITED, /* on the path, and a row further along it refers back to this one */
    PLACED,
} Visit;

typedef struct {
    Visit visit;
    size_t edge; /* its next row in the list of what rows need */
    size_t edge_end;
} RowNode;

static char *parent_rows_sql(const Writer *writer, const SelfReference *reference)
{
    g_autoptr(GString) theirs = g_string_new(NULL);
    g_autoptr(GString) refers = g_string_new(NULL);
    for (size_t i = 0; reference->columns[i]; i++) {
        size_t parent = writer_source_of(writer, reference->parent_columns[i]);
        g_string_append_printf(theirs, "%sv%zu", i ? ", " : "", parent);
        g_string_append_printf(refers, "%sparent.v%zu %s child.v%zu", i ? " AND " : "", parent,
                               writer->plan->sources[parent].binding->column->equals,
                               writer_source_of(writer, reference->columns[i]));
    }
    return STATEMENT(writer, SQL_PARENT_ROWS, "theirs", theirs->str, "refers", refers->str);
}

static char *needs_sql(const Writer *writer, const void *context)
{
    const GPtrArray *references = context;
    g_autofree char *previous = STATEMENT(
        writer, writer->plan->key_count ? SQL_PREVIOUS_ROWS : "SELECT 0 AS line, 0 AS needs");
    GString *sql = g_string_new("SELECT * FROM (");
    g_string_append(sql, previous);
    for (guint i = 0; i < references->len; i++) {
        const SelfReference *reference = references->pdata[i];
        if (!writer_fills(writer, reference->columns) ||
            !writer_fills(writer, reference->parent_columns))
            continue;
        g_autofree char *parents = parent_rows_sql(writer, reference);
        g_string_append_printf(sql, " UNION ALL %s", parents);
    }
    g_string_append(sql, ") AS edge WHERE needs <> line ORDER BY line, needs");
    return g_string_free(sql, FALSE);
}

static RowNode *make_nodes(const Rows *needs, size_t count)
{
    RowNode *nodes = g_new0(RowNode, count);
    for (size_t edge = 0; needs && edge < rows_count(needs); edge++) {
        RowNode *node = &nodes[rows_int(needs, edge, "line") - 1];
        if (!node->edge_end)
            node->edge = edge;
        node->edge_end = edge + 1;
    }
    return nodes;
}

/* A depth-first search, which places a row when it leaves it. */
bool parents_first(Writer *writer, const GPtrArray *references, const Chunk *chunk, Chunk *ordered,
                   bool **tied, GError **error)
{
    g_autoptr(Rows) needs = NULL;
    if (!stage_inspect(writer, chunk, 0, needs_sql, references, &needs, error))
        return false;

    g_autofree RowNode *nodes = make_nodes(needs, chunk->count);
    g_autofree size_t *path = g_new(size_t, chunk->count);
    size_t awaited = 0;
    *tied = NULL;
    for (size_t root = 0, depth = 0; root < chunk->count; root += depth == 0) {
        size_t row = depth ? path[depth - 1] : root;
        RowNode *node = &nodes[row];
        if (depth && node->edge == node->edge_end) {
            depth--;
            awaited -= node->visit == AWAITED;
            node->visit = PLACED;
            if (awaited)
                (*tied)[ordered->count] = true;
            chunk_copy_rows(ordered, chunk, row, row + 1);
            continue;
        }
        size_t next = depth ? (size_t)rows_int(needs, node->edge++, "needs") - 1 : root;
        if (nodes[next].visit == UNVISITED) {
            nodes[next].visit = ON_PATH;
            path[depth++] = next;
        } else if (nodes[next].visit == ON_PATH) {
            nodes[next].visit = AWAITED;
            awaited++;
            if (!*tied)
                *tied = g_new0(bool, chunk->count);
        }
    }
    return true;
}
