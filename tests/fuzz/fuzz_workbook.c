/* Workbooks, for any of several tables: the reader stays within its memory, and yields only valid
 * text in order of place. Its rejects file, given every record, reads back as as many records.
 *
 * Random bytes are seldom a zip or XML, so the input is cut into parts, and its bytes above 127
 * stand for pieces of markup. */
#include "base/fd.h"
#include "format/open.h"

#include <archive.h>
#include <archive_entry.h>
#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define SETTING_BYTES 2
#define PICK(array, byte) ((array)[(byte) % G_N_ELEMENTS(array)])

/* clang-format off */
static const char *const MARKUP[] = {
    "</row><row>", "</row><row r='9'>", "<c><v>", "<c s='1'><v>", "<c s='2'><v>", "<c t='str'><v>",
    "<c t='s'><v>", "<c t='b'><v>", "<c t='d'><v>", "<c t='e'><v>", "<c r='D1'><v>", "</v></c>",
    "<c/>", "<c><f/></c>", "<c><v>1</v></c>", "<c t='str'><v>aa</v></c>", "<c t='str'><v>bb</v></c>",
    "<c t='str'><v>END 2</v></c>", "<c><is><r><t>", "</t></r></is></c>", "_xD83D_", "_x0041_",
    "<mergeCell ref='A2:A5'/>", "<mergeCell ref='A3:B4'/>", "<mergeCell ref='", "'/>",
    "<si><t>", "</t></si>", "<workbookPr date1904='1'/>", "<sheet name='x' id='",
    "<Relationship Id='3' Type='table' Target='", "<table totalsRowCount='1' ref='",
};

/* The input's pieces, which NULs part, go between these. */
static const struct {
    const char *path; /* NULL: that of the piece before */
    const char *before;
    const char *after;
} PIECES[] = {
    {"xl/1.xml", "<w><sheetData><row>", "</row></sheetData>"},
    {NULL, "<mergeCells>", "</mergeCells></w>"},
    {"xl/2.xml", "<w><sheetData><row><c t='str'><v>bb</v></c><c t='str'><v>aa</v></c></row><row>",
     "</row></sheetData></w>"},
    {"xl/styles.xml", "<s><numFmts><numFmt numFmtId='99' formatCode='",
     "'/></numFmts><cellXfs><xf/><xf numFmtId='99'/><xf numFmtId='22'/></cellXfs></s>"},
    {"xl/sharedStrings.xml", "<s><si/>", "</s>"},
    {"xl/workbook.xml", "<w>", "<sheets><sheet name='a' id='1'/><sheet name='b' id='2'/></sheets></w>"},
    {"xl/_rels/workbook.xml.rels", "<r><Relationship Id='1' Type='worksheet' Target='1.xml'/>"
     "<Relationship Id='2' Type='worksheet' Target='2.xml'/>", "</r>"},
    {"xl/_rels/1.xml.rels", "<r><Relationship Id='1' Type='table' Target='t.xml'/>", "</r>"},
    {"xl/t.xml", "<table totalsRowCount='1' ref='A1:B", "'/>"},
};
/* clang-format on */

static void write_workbook(int fd, const uint8_t *at, const uint8_t *end)
{
    struct archive *zip = archive_write_new();
    struct archive_entry *entry = archive_entry_new();
    archive_write_set_format_zip(zip);
    archive_write_zip_set_compression_store(zip);
    archive_write_open_fd(zip, fd);
    archive_entry_set_mode(entry, AE_IFREG);
    for (size_t i = 0; i < G_N_ELEMENTS(PIECES); i++, at += at < end) {
        if (PIECES[i].path) {
            archive_entry_set_pathname(entry, PIECES[i].path);
            archive_write_header(zip, entry);
        }
        g_autoptr(GString) xml = g_string_new(PIECES[i].before);
        for (; at < end && *at; at++)
            g_string_append(xml, *at > 127 ? PICK(MARKUP, *at) : (char[]){(char)*at, '\0'});
        g_string_append(xml, PIECES[i].after);
        archive_write_data(zip, xml->str, xml->len);
    }
    archive_entry_free(entry);
    archive_write_free(zip);
}

static void check_text(Text text)
{
    g_assert_true(g_utf8_validate_len(text.data, text.length, NULL));
    (void)*(const volatile char *)(text.data + text.length + TEXT_PADDING - 1);
}

/* Returns the number of records, or -1 if the file fails. */
static int64_t read_all(int fd, const ReadOptions *options, int rejects_fd)
{
    Input input = {fd, (uint64_t)lseek(fd, 0, SEEK_END), "a.xlsx", 1 << 24, -1};
    g_autoptr(GError) error = NULL;
    g_autoptr(Reader) reader = reader_open(&input, options, &error);
    if (!reader)
        return -1;
    const Layout *layout = reader_layout(reader);
    g_autoptr(RejectsWriter) rejects =
        rejects_fd < 0 ? NULL : reader_write_rejects(reader, rejects_fd);
    Record record;
    ReadStep step = READ_END;
    for (Place place = 0; (step = reader_next(reader, &record, &error)) == READ_RECORD;) {
        g_assert_cmpint(record.place, >, place);
        place = record.place;
        g_free(reader_describe(reader, place, layout->field_count - 1));
        check_text(record.raw);
        for (size_t i = 0; !record.problem && i < layout->field_count + layout->carried_count; i++)
            check_text(record.fields[i].text);
        g_assert_true(!rejects || rejects->add(rejects, record.ordinal, record.raw, NULL));
    }
    if (step == READ_ERROR)
        return -1;
    g_assert_true(!rejects || rejects->finish(rejects, NULL));
    return reader->record_count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const NAMES[] = {"aa", "bb"};
    static const PathRequest PATHS[] = {{"aa", .is_needed = true}, {"bb"}};
    if (size < SETTING_BYTES)
        return 0;
    g_autoptr(GRegex) footer = g_regex_new("^END (\\d+)", 0, 0, NULL);
    g_autoptr(GRegex) title = g_regex_new("^!(.)", 0, 0, NULL);
    GRegex *const titles[] = {title, NULL};
    Dialect dialect = {.sheet = data[0] & 1 ? "*" : NULL,
                       .header = data[0] & 2,
                       .skip_rows = data[0] & 4 ? 1 : -1,
                       .footer = data[0] & 8 ? footer : NULL,
                       .skip_lines = data[0] & 16 ? titles : NULL,
                       .trim = data[0] & 32,
                       .max_record_bytes = 1 << 16};
    ReadOptions options = {.dialect = &dialect,
                           .names = NAMES,
                           .paths = PATHS,
                           .name_count = dialect.header ? data[1] % 3 : 0,
                           .field_count = data[1] / 3 % 3,
                           .field_count_exact = data[0] & 64,
                           .from_lines = titles,
                           .from_line_count = data[0] >> 7};
    g_auto(Fd) fd = memfd_create("file", 0);
    g_auto(Fd) rejects = memfd_create("rejects", 0);
    write_workbook(fd, data + SETTING_BYTES, data + size);
    int64_t count = read_all(fd, &options, rejects);
    /* With fewer rows to go by, the search for a header may end otherwise. */
    if (count > 0 && !dialect.header && options.field_count > 0 && !dialect.footer)
        g_assert_cmpint(read_all(rejects, &options, -1), ==, count);
    else if (count > 0)
        read_all(rejects, &options, -1);
    return 0;
}
