#include "ssis/package.h"

#include "ssis/expression.h"

#define PROJECT_CONNECTION "Project.ConnectionManagers["
#define MAX_VARIABLES_READ 500

bool package_open(Package *package, Arena *arena, const char *path, GError **error)
{
    char *name = arena_keep(arena, g_path_get_basename(path));
    char *dot = strrchr(name, '.');
    if (dot && dot != name)
        *dot = '\0';
    *package = (Package){arena,
                         element_read_file(arena, path, error),
                         arena_keep(arena, g_utf8_make_valid(name, -1)),
                         arena_keep(arena, g_path_get_dirname(path)),
                         g_hash_table_new(g_str_hash, g_str_equal),
                         g_hash_table_new(NULL, NULL)};
    const Element *root = package->root;
    if (!root)
        return false;
    if (g_str_equal(root->name, "EncryptedData"))
        return error_fail(error, FAILURE_UNSUPPORTED_FORMAT,
                          "the package is encrypted: open it in SSIS's designer, set its "
                          "ProtectionLevel to DontSaveSensitive and save it");
    return (g_str_equal(root->name, "Executable") && *element_get(root, "PackageFormatVersion")) ||
           error_fail(error, FAILURE_UNSUPPORTED_FORMAT,
                      "it is XML, but no SSIS package: give a .dtsx file");
}

void package_clear(Package *package)
{
    g_clear_pointer(&package->project_files, g_hash_table_unref);
    g_clear_pointer(&package->variables, g_hash_table_unref);
}

/* NULL if there is no such file, or it cannot be read. */
static const Element *project_file(Package *package, const char *name)
{
    void *root = NULL;
    if (strchr(name, '/') ||
        g_hash_table_lookup_extended(package->project_files, name, NULL, &root))
        return root;
    g_autofree char *path = g_build_filename(package->folder, name, NULL);
    root = (void *)element_read_file(package->arena, path, NULL);
    g_hash_table_insert(package->project_files, (void *)name, root);
    return root;
}

const Element *package_own_connection(const Package *package, const char *id)
{
    const Element *manager = element_first(package->root, "ConnectionManager");
    while (manager && !element_has_id(manager, id))
        manager = element_next(manager);
    return manager ? manager : element_with(package->root, "ConnectionManager", "ObjectName", id);
}

const Element *package_connection(Package *package, const Element *component)
{
    const Element *use = element_first(component, "connection");
    const char *reference = element_get(use, "connectionManagerRefId");
    if (g_str_has_prefix(reference, PROJECT_CONNECTION)) {
        const char *name = reference + strlen(PROJECT_CONNECTION);
        int length = (int)strlen(name) - g_str_has_suffix(name, "]");
        return project_file(package, arena_printf(package->arena, "%.*s.conmgr", length, name));
    }
    const Element *manager = package_own_connection(package, reference);
    return manager ? manager
                   : package_own_connection(package, element_get(use, "connectionManagerID"));
}

const Element *task_container(const Element *task)
{
    const Element *container = task->parent;
    while (container && !g_str_equal(container->name, "Executable") &&
           !g_str_equal(container->name, "EventHandler"))
        container = container->parent;
    return container;
}

bool task_is(const Element *task, const char *word)
{
    return strcasestr(element_get(task, "ExecutableType"), word) ||
           strcasestr(element_get(task, "CreationName"), word);
}

const char *loop_setting(const Element *loop, const char *name)
{
    const Element *setting = element_find(element_first(loop, "ForEachEnumerator"), "FEFEProperty");
    while (setting && !*element_get(setting, name))
        setting = element_next(setting);
    return element_get(setting, name);
}

const Element *constraint_end(const Element *constraint, bool from)
{
    const char *id = element_get(constraint, from ? "From" : "To");
    for (const Element *end = element_first(constraint, "Executable"); end; end = element_next(end))
        if (element_is_set(end, "IsFrom") == from)
            id = element_get(end, "IDREF");
    const Element *task = element_first(task_container(constraint), "Executable");
    while (task && !element_has_id(task, id))
        task = element_next(task);
    return task;
}

/* Both are in one container. */
static bool leads_to(const Element *first, const Element *second)
{
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_ptr_array_add(reached, (void *)first);
    for (guint i = 0; i < reached->len; i++)
        for (const Element *constraint =
                 element_first(task_container(first), "PrecedenceConstraint");
             constraint; constraint = element_next(constraint)) {
            if (constraint_end(constraint, true) != reached->pdata[i])
                continue;
            const Element *next = constraint_end(constraint, false);
            if (next && !g_ptr_array_find(reached, next, NULL))
                g_ptr_array_add(reached, (void *)next);
        }
    return first != second && g_ptr_array_find(reached, second, NULL);
}

bool task_runs_before(const Element *first, const Element *second)
{
    for (const Element *a = first; a; a = task_container(a))
        for (const Element *b = second; b; b = task_container(b))
            if (task_container(a) == task_container(b))
                return leads_to(a, b);
    return false;
}

typedef struct {
    Package *package;
    const Element *task;
} VariableScope;

static Term find_variable(void *context, const char *name)
{
    VariableScope *scope = context;
    return package_variable(scope->package, scope->task, name);
}

static Term evaluate(Package *package, const Element *task, const char *expression)
{
    VariableScope context = {package, task};
    ExpressionScope scope = {{package->arena, .cuts_text = true}, NULL, find_variable, &context};
    return expression_translate(&scope, expression);
}

Term package_property(Package *package, const Element *task, const Element *owner,
                      const char *property, const char *stored)
{
    const Element *expression = element_with(owner, "PropertyExpression", "Name", property);
    return expression ? evaluate(package, task, expression->text)
                      : term_constant(package->arena, stored, data_type_of_kind(KIND_TEXT));
}

static const char *without_namespace(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

/* Inside an expression a path is the one that SSIS saw, since packages cut it at fixed places. */
static Term current_file(Package *package, const Element *loop)
{
    Arena *arena = package->arena;
    DataType text = data_type_of_kind(KIND_TEXT);
    Term file = term_field(arena, "file_name", "meta = \"file_name\";", text);
    file.uses_file = true;
    file.may_be_null = false;
    const char *retrieval = loop_setting(loop, "FileNameRetrievalType");
    if (g_str_equal(retrieval, "1"))
        return file;
    if (g_str_equal(retrieval, "2"))
        return TERM_BUILD(arena, "regexp_replace($1, '[.][^.]*$', '')", BINDS_ATOM, text, file);

    const char *stored = loop_setting(loop, "Folder");
    const char *folder = package_property(package, loop, element_first(loop, "ForEachEnumerator"),
                                          "Directory", stored)
                             .constant;
    folder = folder ? folder : stored;
    folder = arena_printf(arena, "%s%s", folder, g_str_has_suffix(folder, "\\") ? "" : "\\");
    Term path =
        TERM_BUILD(arena, "%1 || %2", BINDS_OTHER, text, term_constant(arena, folder, text), file);
    path.name = "file_path";
    path.source = "meta = \"file_path\";";
    return path;
}

/* Whether the element makes its task store a value in the variable. */
static bool assigns(const Element *element, const char *name)
{
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *listed = g_strdup_printf("(^|[:,])%s(,|$)", escaped);
    g_autofree char *assigned = g_strdup_printf("^\\s*@\\[?(\\w+::)?%s\\]?\\s*=[^=]", escaped);
    const char *const targets[] = {element_has(element, "ParameterDirection", "Input")
                                       ? ""
                                       : element_get(element, "DtsVariableName"),
                                   element_get(element, "VariableName"),
                                   element_get(element, "ReadWriteVariables"),
                                   element_get(element, "StandardOutputVariable"),
                                   element_get(element, "Expression"),
                                   element_get(element, "AssignExpression")};
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        if (strstr(targets[i], name) && (g_regex_match_simple(listed, targets[i], 0, 0) ||
                                         g_regex_match_simple(assigned, targets[i], 0, 0)))
            return true;
    return false;
}

static Term read_variable(Package *package, const Element *variable)
{
    const char *name = element_title(variable);
    if (element_is_set(variable, "EvaluateAsExpression"))
        return evaluate(package, task_container(variable), element_get(variable, "Expression"));

    for (const Element *at = package->root; at; at = element_following(at, package->root)) {
        if (at == variable || !assigns(at, name))
            continue;
        const Element *task = task_container(at);
        if (g_str_equal(at->name, "ForEachVariableMapping") && *loop_setting(task, "FileSpec"))
            return current_file(package, task);
        return term_problem(package->arena, "the variable %s is set by \"%s\" as the package runs",
                            name, element_title(task));
    }
    const Element *value = element_first(variable, "VariableValue");
    return term_constant(package->arena, value ? value->text : "",
                         data_type_of_variant(element_number(value, "DataType")));
}

/* Project.params numbers its types as .NET does. */
static DataType project_type(int64_t code)
{
    return data_type_of_kind(code == 3                  ? KIND_BOOLEAN
                             : code >= 5 && code <= 12  ? KIND_INTEGER
                             : code >= 13 && code <= 15 ? KIND_DECIMAL
                             : code == 16               ? KIND_TIMESTAMP
                                                        : KIND_TEXT);
}

static Term read_declaration(Package *package, const Element *declaration)
{
    Arena *arena = package->arena;
    int64_t type = element_number(declaration, "DataType");
    if (g_str_equal(declaration->name, "Variable"))
        return read_variable(package, declaration);
    if (g_str_equal(declaration->name, "Parameter"))
        return term_constant(arena, element_get(declaration, "Value"), project_type(type));
    return term_constant(arena, element_get(declaration, "ParameterValue"),
                         data_type_of_variant(type));
}

static const Element *find_declaration(Package *package, const Element *task, const char *name)
{
    const char *bare = without_namespace(name);
    if (g_str_has_prefix(name, "$Project::"))
        return element_with(project_file(package, "Project.params"), "Parameter", "Name", bare);
    if (g_str_has_prefix(name, "$Package::"))
        return element_with(package->root, "PackageParameter", "ObjectName", bare);
    const Element *variable = NULL;
    for (; task && !variable; task = task_container(task))
        variable = element_with(task, "Variable", "ObjectName", bare);
    return variable;
}

static Term undeclared_variable(Package *package, const Element *task, const char *name)
{
    Arena *arena = package->arena;
    const char *bare = without_namespace(name);
    if (g_str_equal(bare, "StartTime") || g_str_equal(bare, "ContainerStartTime"))
        return (Term){"localtimestamp", BINDS_ATOM, data_type_of_kind(KIND_TIMESTAMP)};
    if (g_str_equal(bare, "PackageName") || g_str_equal(bare, "TaskName"))
        return term_constant(arena, element_title(*bare == 'P' ? package->root : task),
                             data_type_of_kind(KIND_TEXT));
    return term_problem(
        arena, "the value of %s is not in the package or in Project.params beside it", name);
}

Term package_variable(Package *package, const Element *task, const char *name)
{
    Arena *arena = package->arena;
    const Element *declaration = find_declaration(package, task, name);
    if (!declaration)
        return undeclared_variable(package, task, name);
    Term *term = g_hash_table_lookup(package->variables, declaration);
    if (term)
        return *term;

    /* While it is read, a variable that depends on itself finds this. */
    term = arena_keep(arena, g_new(Term, 1));
    *term = term_problem(arena, "the variable %s depends on itself, or on too many others", name);
    g_hash_table_insert(package->variables, (void *)declaration, term);
    if (g_hash_table_size(package->variables) <= MAX_VARIABLES_READ)
        *term = read_declaration(package, declaration);
    if (element_is_set(declaration, "Sensitive") ||
        g_regex_match_simple(SECRET_NAME, name, G_REGEX_CASELESS, 0) ||
        g_regex_match_simple("(" SECRET_NAME ")\\s*=", term->sql, G_REGEX_CASELESS, 0))
        *term = term_problem(arena, "%s may hold a password, which is never printed", name);
    return *term;
}
