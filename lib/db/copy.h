/* COPY, in and out. A binary tuple is a 16-bit count of fields, each a 32-bit length and bytes. */
#pragma once

#include "base/text.h"
#include "db/db.h"

/* `sql` ends with a COPY ... FROM STDIN, binary or text. Until copy_end or copy_abandon, nothing
 * else can use the connection. */
MUST_CHECK bool copy_begin(Db *db, const char *sql, GError **error);

/* Sends whole tuples. The server's verdict on them comes only with copy_end. */
MUST_CHECK bool copy_send(Db *db, Text tuples, GError **error);

/* A hint, which can be wrong either way, that it is time for copy_end. */
bool copy_may_have_failed(const Db *db);

/* Sets *stored to the number of rows that the server kept. */
MUST_CHECK bool copy_end(Db *db, int64_t *stored, GError **error);

/* Makes the statement fail. Just ending it would keep the rows sent so far. */
void copy_abandon(Db *db);

/* Runs a COPY ... TO STDOUT (FORMAT binary). Each tuple is borrowed for the call. */
typedef void TupleVisitor(void *context, Text tuple);
MUST_CHECK bool copy_fetch(Db *db, const char *sql, TupleVisitor *visit, void *context,
                           GError **error);
