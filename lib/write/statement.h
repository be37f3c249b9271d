/*
 * Fills in the templates of write/sql for a writer's table and plan. Pure.
 *
 *   {table}         the target
 *   {rows}          the staged rows that pass `where`: a value for each stored source, named v0, v1
 *                   and so on, then the row's `line` and whether it `deletes`
 *   {winners}       the same, with one row for each key
 *   {noted_rows}    what stage_note_keys has noted
 *   {stored_rows}   the target, or at least its rows with staged keys, for an outer join
 *   {winner_first}  an ORDER BY item that puts the row which wins its key before the others
 *   {same_key}      that the table's row `t` has the key of the staged row `s`
 *   {key_missing}   that an outer join found no `t`
 *   {where}         the target's WHERE clause, if it has one
 *   {matched}       the temporary table of the lines whose keys are stored
 *   {matched_rows}  the same, to read
 *   {key: TEXT}     TEXT for each source with that use, parted by commas unless it ends with one.
 *                   In it, $n is the source's number, $column its column, $type that column's type,
 *                   $base the same without domain or length, and $sent the type in which it is
 *                   staged. The uses are those of SourceUse
 *
 * No statement has a correlated subquery, which Citus could not run on a distributed table.
 */
#pragma once

#include "write/writer.h"

/* Below this many rows, the planner is told their number. From it on, the stage is analyzed. */
#define ANALYZE_FROM_ROWS 20000

/* After the template come pairs of a further {name} and its text. Returns a string to free. */
#define STATEMENT(writer, ...) statement_new(writer, (const char *const[]){__VA_ARGS__, NULL})
char *statement_new(const Writer *writer, const char *const *template_and_pairs);

/* Appends that the source's column in `t` equals its value in `other`. */
void statement_append_equal(GString *sql, const Writer *writer, size_t source, const char *other);
