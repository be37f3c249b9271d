/* A .dtsx file with the project's files beside it: its connections, variables and tasks' order. */
#pragma once

#include "ssis/term.h"

/* A regex for the names of things whose values are never printed. */
#define SECRET_NAME "pass(word|phrase)|pwd|secret"

typedef struct {
    Arena *arena;
    const Element *root;
    const char *name;   /* the file's, without its folder and ending */
    const char *folder; /* where its project's files are */
    GHashTable *project_files;
    GHashTable *variables; /* each Element that has been read > its Term */
} Package;

/* Fails with FAULT_FILE for an encrypted package or any other XML. Clear it even then. */
MUST_CHECK bool package_open(Package *package, Arena *arena, const char *path, GError **error);
void package_clear(Package *package);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Package, package_clear)

/* One of the package's own connection managers, by its id or its name; or NULL. */
const Element *package_own_connection(const Package *package, const char *id);

/* The connection manager that a component uses, the project's ones included; or NULL. */
const Element *package_connection(Package *package, const Element *component);

/* A variable or parameter as `task` sees it. One that may hold a password, or that a task sets as
 * the package runs, has a problem. */
Term package_variable(Package *package, const Element *task, const char *name);

/* What an expression sets a property of `owner` to, as `task` sees it; or else `stored`. */
Term package_property(Package *package, const Element *task, const Element *owner,
                      const char *property, const char *stored);

/* A setting of a Foreach loop over files, such as its FileSpec. */
const char *loop_setting(const Element *loop, const char *name);

/* The container that `task` is in, or NULL for the package itself. */
const Element *task_container(const Element *task);

/* Whether the task's type has this word in its name, as "ExecuteSQL" or "Pipeline". */
bool task_is(const Element *task, const char *word);

/* The task at one end of a precedence constraint, or NULL. */
const Element *constraint_end(const Element *constraint, bool from);

/* Whether precedence constraints make `first` finish before `second` starts. */
bool task_runs_before(const Element *first, const Element *second);
