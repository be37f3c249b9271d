#include "format/members.h"

#include "base/fd.h"
#include "base/name.h"
#include "format/joined_layout.h"
#include "format/zip_writer.h"
#include "input/extract.h"
#include "input/scratch.h"
#include "input/zip.h"

#include <inttypes.h>

#define FIRST_PART ((Place)1 << PLACE_LINE_BITS)
#define COPY_STEP_BYTES 65536

typedef struct {
    guint index;    /* in the zip's list */
    Reader *reader; /* NULL unless it is open */
    int scratch_fd; /* holds it while it is open, if it is itself compressed; or -1 */
    size_t *slots;  /* where each of its fields goes in the shared layout; NULL: where it is */
    Place
        first_place; /* what is added to its own places; 0 until it is reached, but for the first */
    int64_t records_before;
} Member;

/* The first member stays open to the end, since it lends its layout. */
typedef struct {
    Reader base;
    Format format;
    JoinedLayout joined;
    Input zip;
    ZipCursor cursor;
    const ReadOptions *options;
    MemberOpener *open;
    GPtrArray *paths;
    GArray *members;
    Member *current;
    Place last_place;
    GError *not_found; /* why a member had nothing for the table */
    bool lines_differ; /* a row of one member would be misread under another's header */
    bool found;        /* some member had */
} MembersReader;

static bool takes(const Dialect *dialect, const char *path)
{
    return !dialect_skips_member(dialect, path) &&
           (!dialect->member || name_matches(dialect->member, path));
}

static bool check_taken(const Dialect *dialect, const char *path, GError **error)
{
    bool covered = takes(dialect, path) || dialect_skips_member(dialect, path);
    for (const Dialect *const *other = dialect->others; other && *other; other++)
        covered = covered || takes(*other, path) || dialect_skips_member(*other, path);
    if (covered)
        return true;
    g_autofree char *shown = text_quote(text_of(path));
    return error_fail(error, FAILURE_ZIP_MEMBERS,
                      "no `member` matches the file %s: give it a table, or leave it out with "
                      "`skip_members`",
                      shown);
}

static bool refuse_none(const Dialect *dialect, GError **error)
{
    g_autofree char *shown = text_quote(text_of(dialect->member));
    return error_fail(error, FAILURE_NOT_FOUND,
                      "no file matches `member` (%s): set `optional = true` if a delivery may have "
                      "none",
                      shown);
}

bool members_check_lone_file(const Input *input, const Dialect *dialect, GError **error)
{
    return !dialect->member || !dialect->others ||
           name_is_of_table_rejects(input->name, dialect->table_tag) ||
           (check_taken(dialect, input->name, error) &&
            (takes(dialect, input->name) || refuse_none(dialect, error)));
}

static Member *member_at(const MembersReader *reader, guint index)
{
    return &g_array_index(reader->members, Member, index);
}

static const char *member_path(const MembersReader *reader, const Member *member)
{
    return reader->paths->pdata[member->index];
}

static bool pick_members(MembersReader *reader, GError **error)
{
    const Dialect *dialect = reader->options->dialect;
    for (guint i = 0; i < reader->paths->len; i++) {
        Member member = {.index = i, .scratch_fd = -1};
        if (takes(dialect, reader->paths->pdata[i]))
            g_array_append_val(reader->members, member);
        else if (!check_taken(dialect, reader->paths->pdata[i], error))
            return false;
    }
    if (dialect->member)
        return reader->members->len > 0 || refuse_none(dialect, error);
    return reader->members->len == 1 ||
           error_fail(error, FAILURE_ZIP_MEMBERS,
                      "the zip file holds %u files: it must hold exactly one, unless `member` says "
                      "which to load",
                      reader->members->len);
}

static void member_close(Member *member)
{
    g_clear_pointer(&member->reader, reader_free);
    if (member->scratch_fd >= 0)
        close(member->scratch_fd);
    member->scratch_fd = -1;
}

static void member_clear(void *pointer)
{
    Member *member = pointer;
    member_close(member);
    g_free(member->slots);
}

/* Takes over `cause`. Returns true, and keeps it for the end, if it only says that this member has
 * nothing for the table, and no rows would go unnoticed for that. */
static bool tolerate(MembersReader *reader, const Member *member, GError *cause, GError **error)
{
    if (reader->paths->len > 1 && error_is(cause, FAULT_FILE)) {
        g_autofree char *path = text_escape(text_of(member_path(reader, member)), ESCAPE_CONTROLS);
        g_prefix_error(&cause, "%s: ", path);
    }
    const Dialect *dialect = reader->options->dialect;
    bool tolerable =
        error_failure(cause) == FAILURE_NOT_FOUND && (dialect->others || dialect->only_lines);
    if (tolerable)
        g_clear_error(&reader->not_found);
    g_propagate_error(tolerable ? &reader->not_found : error, cause);
    return tolerable;
}

static Reader *open_reader(const MembersReader *reader, Member *member, ZipCursor *cursor,
                           GError **error)
{
    Input input = zip_member(&reader->zip, reader->paths, member->index);
    input.cursor = cursor;
    return fd_check_stop(input.stop_fd, error) &&
                   (!name_is_packed(input.name) ||
                    input_extract(&input, &member->scratch_fd, error))
               ? reader->open(&input, &reader->zip, reader->options, error)
               : NULL;
}

/* Leaves the member's reader NULL if it has nothing for the table. */
static bool member_open(MembersReader *reader, Member *member, GError **error)
{
    GError *cause = NULL;
    member->reader = open_reader(reader, member, &reader->cursor, &cause);
    return member->reader || tolerate(reader, member, cause, error);
}

static bool join_layout(MembersReader *reader, Member *member, GError **error)
{
    const Member *first = member_at(reader, 0);
    const Layout *firsts = reader_layout(first->reader);
    const Layout *own = reader_layout(member->reader);
    bool fits = member->reader->format->type == first->reader->format->type &&
                joined_layout_add(&reader->joined, own, &member->slots);
    reader->lines_differ |= !own->records && (g_strcmp0(own->delimiter, firsts->delimiter) != 0 ||
                                              !layouts_have_same_header(own, firsts));
    if (fits)
        return true;
    g_autofree char *one = text_quote(text_of(member_path(reader, first)));
    g_autofree char *other = text_quote(text_of(member_path(reader, member)));
    return error_fail(error, FAILURE_LAYOUT,
                      "%s and %s both match `member`, but have other columns or another format: "
                      "give each a group of `tables`",
                      one, other);
}

static bool is_empty(const MembersReader *reader, const Member *member)
{
    return reader->options->dialect->header && !reader_layout(member->reader)->header;
}

/* Opens the first member that has a layout, or else the last, and drops those before it. */
static bool open_first(MembersReader *reader, GError **error)
{
    for (; reader->members->len > 0; g_array_remove_index(reader->members, 0)) {
        Member *first = member_at(reader, 0);
        if (!member_open(reader, first, error))
            return false;
        if (first->reader && (reader->members->len == 1 || !is_empty(reader, first)))
            return true;
        /* It may still lack its footer. */
        GError *cause = NULL;
        Record record;
        if (first->reader && reader_next(first->reader, &record, &cause) == READ_ERROR &&
            !tolerate(reader, first, cause, error))
            return false;
    }
    return error_pass(error, &reader->not_found);
}

static bool read_layouts(MembersReader *reader, GError **error)
{
    reader->joined =
        joined_layout_new(reader_layout(member_at(reader, 0)->reader), reader->options);
    reader->joined.layout.compression = compression_name(COMPRESSION_ZIP);
    reader->joined.layout.is_sparse =
        reader->joined.layout.records && name_is_of_rejects(reader->zip.name);
    for (guint i = 1; i < reader->members->len; i++) {
        Member *member = member_at(reader, i);
        if (!member_open(reader, member, error) ||
            (member->reader && !is_empty(reader, member) && !join_layout(reader, member, error)))
            return false;
        member_close(member);
    }
    return true;
}

static void enter_member(MembersReader *reader, Member *member)
{
    reader->current = member;
    reader->base.member = member_path(reader, member);
    member->records_before = reader->base.record_count;
}

static bool move_on(MembersReader *reader, GError **error)
{
    Member *member = reader->current;
    if (member != member_at(reader, 0))
        member_close(member);
    enter_member(reader, ++member);
    member->first_place = reader->last_place - place_line(reader->last_place) + FIRST_PART;
    reader->last_place = member->first_place;
    return member_open(reader, member, error);
}

static ReadStep members_next(Reader *base, Record *record, GError **error)
{
    MembersReader *reader = (MembersReader *)base;
    for (;;) {
        Member *member = reader->current;
        GError *cause = NULL;
        ReadStep step = member->reader ? reader_next(member->reader, record, &cause) : READ_ERROR;
        reader->found |= step != READ_ERROR;
        if (G_LIKELY(step == READ_RECORD)) {
            reader->last_place = record->place += member->first_place;
            joined_layout_arrange(&reader->joined, member->reader->layout, member->slots, record);
            base->sheet = member->reader->sheet;
            return READ_RECORD;
        }
        if (cause && !tolerate(reader, member, cause, error))
            return READ_ERROR;
        if (member->reader)
            reader_add_totals(base, &member->reader->stated_totals);
        if (member == member_at(reader, reader->members->len - 1))
            break;
        if (!move_on(reader, error))
            return READ_ERROR;
    }
    if (!reader->found)
        g_propagate_error(error, g_error_copy(reader->not_found));
    return reader->found ? READ_END : READ_ERROR;
}

static uint64_t members_position(const Reader *base)
{
    const Member *member = ((const MembersReader *)base)->current;
    return member->reader && member->scratch_fd < 0 ? reader_position(member->reader) : 0;
}

static char *members_describe(const Reader *base, Place place, size_t field)
{
    const MembersReader *reader = (const MembersReader *)base;
    const Member *member = reader->current;
    while (member->first_place > place)
        member--;
    g_autofree char *inside =
        member->reader
            ? reader_describe(
                  member->reader, place - member->first_place,
                  joined_layout_source(member->slots, member->reader->layout->field_count, field))
            : g_strdup_printf("%s %" PRId64, base->format->is_grid ? "line" : "record",
                              place_line(place));
    return reader->paths->len == 1
               ? g_steal_pointer(&inside)
               : g_strdup_printf("%s of %s", inside, member_path(reader, member));
}

/* Where members cannot share a rejects file, each has its own, and several make a zip. The loading
 * may be far past a row that the server refuses, so the member is opened again. */
typedef struct {
    RejectsWriter base;
    const MembersReader *reader;
    int fd;
    ZipCursor cursor;
    Member member;       /* of the last row, with a reader of its own */
    RejectsWriter *rows; /* its writer, or NULL */
    int rows_fd;         /* a scratch file, or -1 */
    ZipWriter *zip;      /* once a second member has had a bad row */
    char ending[sizeof ".jsonl.zip"];
} MembersRejects;

static void close_rows(MembersRejects *rejects)
{
    g_clear_pointer(&rejects->rows, rejects_writer_free);
    member_close(&rejects->member);
    if (rejects->rows_fd >= 0)
        close(rejects->rows_fd);
    rejects->rows_fd = -1;
}

static bool copy_rows(const MembersRejects *rejects, GError **error)
{
    g_autofree char *bytes = g_malloc(COPY_STEP_BYTES);
    if (rejects->zip)
        zip_writer_begin_file(rejects->zip, member_path(rejects->reader, &rejects->member));
    for (uint64_t offset = 0;; offset += COPY_STEP_BYTES) {
        ssize_t count = fd_read_at(rejects->rows_fd, bytes, COPY_STEP_BYTES, offset, error);
        if (count <= 0)
            return count == 0;
        if (rejects->zip)
            zip_writer_append(rejects->zip, (Text){bytes, (size_t)count});
        else if (!fd_write(rejects->fd, bytes, (size_t)count, "the rejected rows", error))
            return false;
    }
}

static bool finish_member(MembersRejects *rejects, GError **error)
{
    Record record;
    ReadStep step = READ_RECORD;
    while (step == READ_RECORD)
        step = reader_next(rejects->member.reader, &record, error);
    return step == READ_END && rejects->rows->finish(rejects->rows, error) &&
           copy_rows(rejects, error);
}

static bool switch_member(MembersRejects *rejects, const Member *member, GError **error)
{
    if (rejects->rows && !rejects->zip)
        rejects->zip = zip_writer_new(rejects->fd);
    if (rejects->rows && !finish_member(rejects, error))
        return false;
    close_rows(rejects);
    Member *own = &rejects->member;
    own->index = member->index;
    own->reader = open_reader(rejects->reader, own, &rejects->cursor, error);
    if (!own->reader || (rejects->rows_fd = scratch_open(error)) < 0)
        return false;
    rejects->rows = reader_write_rejects(own->reader, rejects->rows_fd);
    return true;
}

static bool rejects_add(RejectsWriter *base, int64_t ordinal, Text raw, GError **error)
{
    MembersRejects *rejects = (MembersRejects *)base;
    const Member *member = rejects->reader->current;
    while (member->records_before >= ordinal)
        member--;
    return ((rejects->rows && rejects->member.index == member->index) ||
            switch_member(rejects, member, error)) &&
           rejects->rows->add(rejects->rows, ordinal - member->records_before, raw, error);
}

static bool rejects_finish(RejectsWriter *base, GError **error)
{
    MembersRejects *rejects = (MembersRejects *)base;
    g_snprintf(rejects->ending, sizeof rejects->ending, "%s%s", rejects->rows->ending,
               rejects->zip ? ".zip" : "");
    return finish_member(rejects, error) &&
           (!rejects->zip || zip_writer_finish(rejects->zip, error));
}

static void rejects_free(RejectsWriter *base)
{
    MembersRejects *rejects = (MembersRejects *)base;
    close_rows(rejects);
    zip_cursor_clear(&rejects->cursor);
    g_clear_pointer(&rejects->zip, zip_writer_free);
    g_free(rejects);
}

static RejectsWriter *members_write_rejects(const Reader *base, int fd)
{
    const MembersReader *reader = (const MembersReader *)base;
    const Reader *first = member_at(reader, 0)->reader;
    if (reader->members->len == 1 || (first->layout->records_stand_alone && !reader->lines_differ))
        return reader_write_rejects(first, fd);
    MembersRejects *rejects = g_new(MembersRejects, 1);
    *rejects = (MembersRejects){
        .base = {rejects_add, rejects_finish, rejects_free, rejects->ending},
        .reader = reader,
        .fd = fd,
        .member.scratch_fd = -1,
        .rows_fd = -1,
    };
    return &rejects->base;
}

static void members_free(Reader *base)
{
    MembersReader *reader = (MembersReader *)base;
    g_array_unref(reader->members);
    zip_cursor_clear(&reader->cursor);
    g_clear_pointer(&reader->paths, g_ptr_array_unref);
    joined_layout_clear(&reader->joined);
    g_clear_error(&reader->not_found);
    g_free(reader);
}

Reader *members_open(const Input *zip, const ReadOptions *options, MemberOpener *open,
                     GError **error)
{
    MembersReader *reader = g_new(MembersReader, 1);
    *reader = (MembersReader){
        .base = {&reader->format, &reader->joined.layout},
        .format = {.next = members_next,
                   .position = members_position,
                   .describe = members_describe,
                   .write_rejects = members_write_rejects,
                   .free = members_free},
        .zip = *zip,
        .options = options,
        .open = open,
        .paths = zip_list(zip, error),
        .members = g_array_new(FALSE, FALSE, sizeof(Member)),
    };
    g_autoptr(Reader) base = &reader->base;
    g_array_set_clear_func(reader->members, member_clear);
    if (!reader->paths || !signature_check_zip(reader->paths, error) ||
        !pick_members(reader, error) || !open_first(reader, error) || !read_layouts(reader, error))
        return NULL;
    enter_member(reader, member_at(reader, 0));
    reader->format.is_grid = reader->current->reader->format->is_grid;
    reader->format.type = reader->current->reader->format->type;
    return g_steal_pointer(&base);
}
