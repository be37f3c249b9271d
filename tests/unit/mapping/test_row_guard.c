/* Totals, notes and second headers, and the ordinary rows that only look so. */
#include "base/fd.h"
#include "format/open.h"
#include "mapping/row_guard.h"

#include <sys/mman.h>

#define LOADS ""
#define TOTAL(line) "line " #line ": *total*`footer`*"
#define SUBTOTAL(line) "line " #line ": *total*`skip_lines`*"
#define NOTE(line) "line " #line ": *note*`footer`*"
#define RULER(line) "line " #line ": *dashes*`skip_lines`*"
#define HEADER(line) "line " #line ": *second header*"

typedef struct {
    const char *name;
    const char *text;   /* with `...` standing for 500 rows */
    const char *reason; /* a pattern */
    const char *footer;
} Case;

static const Case totals[] = {
    {"by one word", "a,b\n1,5\nTotal,5\n,\n", TOTAL(3)},
    {"that counts", "a,b\nx,5\ny,7\nTotal,2\n", TOTAL(4)},
    {"in another column", "a,b,c\n1,x,5\n,Grand Total:,5\n", TOTAL(3)},
    {"with more words and a gap", "a,b,c\n1,x,5\nTotal sales,,6\n", TOTAL(3)},
    {"with more words", "a,b\nx,10.5\ny,20\nz,4\nNet total,34.5\n", TOTAL(5)},
    {"rounded", "a,b\nx,1.11\ny,2.32\nz,4.13\nTotal sales,7.57\n", TOTAL(5)},
    {"beside an average", "a,b,c\nx,2,1\ny,9,3\nz,4,2\nTotal sales,15,2\n", TOTAL(5)},
    {"above a note", "a,b\n1,5\nSumme,5\nThank you\n", TOTAL(3)},
    {"above padded notes", "a,b\nx,5\nTotal,5\nSource: ours,\n,\nProvisional,\n", TOTAL(3)},
    {"in pounds", "a,b,c\nx,y,£5\nTotal spend,,£5\n", TOTAL(3)},
    {"with no label", "a,b\nx,3\ny,20\nz,4\n,27\n", TOTAL(5)},
    {"of two rows with no label", "a,b,c\nx,1,10.5\ny,5,20\n,6,30.5\n", TOTAL(4)},
    {"in Hungarian", "a,b,c\nx,1,10\ny,7,25\nz,3,4\nÖsszesen,11,39\n", TOTAL(5)},
    {"of one long number", "a,b\nx,10.37\ny,22.11\nz,5.99\nToplam,38.47\n", TOTAL(5)},
    {"of three digits", "a,b\nx,110\ny,25\nz,73\nJumla,208\n", TOTAL(5)},
    {"rounded with no label", "a,b\nx,10.33\ny,20.33\nz,30.33\n,61.00\n", TOTAL(5)},
    {"labelled on the right", "a,b\n10,x\n25,y\n5,z\n40,total\n", TOTAL(5)},
    {"in the first row", "a,b\nTotal,30\nx,10\ny,16\nz,4\n", SUBTOTAL(2)},
    {"in the first row with no label", "a,b\n,30\nx,10\ny,16\nz,4\n", SUBTOTAL(2)},
    {"above many rows", "a,b,c,d\nTotal,all,1997,1250\n...", SUBTOTAL(2)},
    {"above their groups", "a,b,c\nN,,21\nN,x,10\nN,y,7\nN,z,4\nS,,3\nS,x,3\n", SUBTOTAL(2)},
    {"above groups of two", "a,b,c\nN,,17\nN,x,10\nN,y,7\nS,,24\nS,x,3\nS,y,21\n", SUBTOTAL(2)},
    {"above labelled groups", "a,b\nNorth total,17\nx,10\ny,7\nSouth total,3\nx,3\n", SUBTOTAL(2)},
    {"above groups of one and two", "a,b\n,5\nx,5\n,17\nx,10\ny,7\n,24\nx,3\ny,21\n", SUBTOTAL(2)},
    {"above groups below their total",
     "a,b,c\nTotal,,41\nN,,17\nN,x,10\nN,y,7\nS,,24\nS,x,3\nS,y,21\n", SUBTOTAL(2)},
    {"groups with no gap", "a,b\nx,10\ny,7\nz,4\nYht.,21\nx,3\ny,8\nz,2\nYht.,13\nq,1\n",
     SUBTOTAL(9)},
    {"with decimal commas", "a;b\nx;1.200\ny;2,5\nz;-7\n;1.195,50\n", TOTAL(5)},
    {"with debits", "a,b\nx,(12.50)\ny,$3\nz,7-\n,-16.50\n", TOTAL(5)},
    {"above a footer", "a,b\nx,3\ny,8\nTotal,11\nEND\n", TOTAL(4), "^END"},
    {"of many rows", "a,b,c,d\n...Celkem,all,1997,1250.0\n", TOTAL(502)},
    {"of many rows with no label", "a,b,c,d\n...,,1997,\n", TOTAL(502)},
    {"of many rows above notes", "a,b,c,d\n...,,1997,1250\nDraft,,,\n", TOTAL(502)},
    {"labelled groups", "a,b\nx,10\ny,7\nNorth Total,17\nz,3\n", SUBTOTAL(4)},
    {"a label after the group", "a,b,c\nN,x,10\nN,y,7\nN,Total,17\nS,z,3\n", SUBTOTAL(4)},
    {"unlabelled groups", "a,b\nx,10\ny,7\n,17\nx,3\ny,8\nz,2\n,13\nq,1\n", SUBTOTAL(8)},
    {"above an average", "a,b,c\nN,1,10.5\nS,5,20\nE,3,5.5\nYht.,9,36\nKa.,3,12\n", TOTAL(5)},
    {"an average alone", "a,b\nx,10\ny,25\nz,6\nAverage,13.67\n", TOTAL(5)},
    {"an average of many rows", "a,b,c,d\n...Yht.,all,1997,1250\nMean,all,3.99,2.5\n", TOTAL(503)},
    {"of zero", "a,b\nx,10\ny,-25\nz,15\n,0.00\n", TOTAL(5)},
    {"of hours", "a,b\nx,1:30\ny,2:15\nz,0:20\nTotal hours,4:05\n", TOTAL(5)},
    {"of seconds with no label", "a,b\nx,1:30:40\ny,2:15:30\nz,0:20:00\n,4:06:10\n", TOTAL(5)},
    {"in Russian", "a,b\nx,5\ny,7\nИТОГО:,13\n", TOTAL(4)},
    {"a large group with no gap", "a,b,c,d\n...North total,all,1997,1250\n...", SUBTOTAL(502)},
    {"large groups with no label", "a,b,c,d\n...,,,1250\n...,,,1250\n...", SUBTOTAL(502)},
    {"a large group", "a,b,c,d\n...Pohjoinen,,1997,1250\n...", SUBTOTAL(502)},
};

static const Case notes[] = {
    {"a sentence", "a,b\nx,1\ny,2\nFigures may change without notice.,\n", NOTE(4)},
    {"a source", "a,b,c\nx,1,2\nSource: ours,,\nDraft,,\n", NOTE(3)},
    {"a few words below codes", "a,b,c\nx,1,2\ny,5,2\nz,1,9\nEND OF FILE,,\n", NOTE(5)},
    {"among the rows", "a,b,c\nx,1,2\ny,5,2\nz,1,9\nPage 1 of 2,,\nw,3,3\n",
     "line 5: *note*`skip_lines`*"},
    {"a word that closes reports", "a,b\nx,y\nConfidential,\n", NOTE(3)},
    {"a word below ids", "a,b,c\nX1,p,2\nX2,q,7\nX3,r,4\nEntwurf,,\n", NOTE(5)},
    {"a caption and its value", "a,b\nx,y\nz,w\nPrinted by:,Ann\nSource:,ours\n", NOTE(4)},
    {"a caption with no colon", "a,b,c\nx,y,1\nExported by,Ann,\n", NOTE(3)},
    {"under the header", "a,b\nAll amounts are in euros.,\nx,1\ny,5\n",
     "line 2: *note*`skip_lines`*"},
    {"above many rows", "a,b,c,d\n,,(in thousands),\n...", "line 2: *note*`skip_lines`*"},
    {"in Japanese", "a,b\nx,1\ny,2\n数値は速報値です。,\n", NOTE(4)},
    {"below sparse rows", "a,b\nx,\ny,2\n,\nFigures may change without notice.,\n", NOTE(5)},
    {"set apart", "a,b,c\nx,1,2\ny,1,2\n,,\nConfidential,,\n", NOTE(5)},
    {"in the second field", "a,b,c\nx,y,2\n,* not audited,\n", NOTE(3)},
    {"below many rows", "a,b,c,d\n...\nConfidential,,,\n", NOTE(503)},
    {"a count under one column", "a\nx\n\n(1 rows affected)\n", NOTE(4)},
};

static const Case rulers[] = {
    {"last", "a,b\nx,y\n-----,---\n", RULER(3)},
    {"a dash in each field", "a,b\nx,y\n-,—\n", RULER(3)},
    {"of stars", "a,b\nx,y\n*****,\n", RULER(3)},
    {"under one column", "a\nx\n───\n", RULER(3)},
    {"longer than the values", "a,b\nx,---\n----,----\ny,z\n", RULER(3)},
    {"among many rows", "a,b,c,d\n...====,====,,==\n...", RULER(502)},
    {"above a footer", "a,b,c,d\n...---,---,---,---\nEND,,1,2\n", RULER(502), "^END"},
};

static const Case headers[] = {
    {"in another order", "first,last\nAnn,Lee\nLAST,first\nKim,Bo\n", HEADER(3)},
    {"with a new name", "id,name,city\n1,x,y\nkey,name,city\n", HEADER(3)},
    {"of letters", "id,a,b\n1,2,3\nid,b,a\n", HEADER(3)},
    {"far down", "shop,item,qty,price\n...item,shop,qty,price\n", HEADER(502)},
};

static const Case ordinary[] = {
    {"a firm called Total", "a,b\nTotal,5\nEsso,\nShell,6\n", LOADS},
    {"a name that begins so", "a,b\nAral,10\nShell,25\nTotal Energies,4\n", LOADS},
    {"such a name below many rows", "a,b,c,d\n...Total Wine,x,9000,9000\n", LOADS},
    {"such a name after an id", "a,b,c\n1,x,4\n2,y,5\n3,Total Wine,9\n", LOADS},
    {"one small sum", "a,b\nw,1\nx,2\ny,3\nz,6\n", LOADS},
    {"one round sum", "a,b\nw,1000\nx,2500\ny,500\nz,4000\n", LOADS},
    {"ids that count", "a,b,c\n1,x,10\n2,y,20\n3,,30\n", LOADS},
    {"a sum beside the next id", "a,b,c\n1,x,5\n2,y,2\n3,z,4\n4,,11\n", LOADS},
    {"a sum with a date", "a,b,c\n2024-01-01,x,5\n2024-01-02,y,2\n2024-01-03,,7\n", LOADS},
    {"a sum and a gap midway", "a,b,c\np,x,1\nq,y,1\nr,z,1\ns,,3\nt,x,1\n", LOADS},
    {"sizes that double", "a,b\nv,1024\nw,1024\nx,2048\ny,4096\nz,8192\n", LOADS},
    {"the largest first", "a,b\nw,345\nx,200\ny,120\nz,25\n", LOADS},
    {"a firm called Total first", "a,b,c,d\nTotal,x,900,900\n...", LOADS},
    {"a long name below names", "a,b\nAnn Lee,1\nMaria de la Cruz Fernandez Lopez,\n", LOADS},
    {"payments that settle invoices",
     "a,b\n1.2.24,125\n2.2.24,31\n3.2.24,156\n4.2.24,77\n5.2.24,314\n6.2.24,391\n7.2.24,5\n",
     LOADS},
    {"a gap in every third row",
     "a,b,c\n11,x,1\n12,x,1\n13,,2\n14,x,1\n15,x,1\n16,,2\n17,x,1\n18,x,1\n19,,2\n", LOADS},
    {"charges and refunds", "a,b\nx,9.99\nx,-9.99\nx,9.99\n,9.99\n", LOADS},
    {"amounts that cancel", "a,b\nv,375\nw,375\nx,-375\ny,-250\nz,125\n", LOADS},
    {"an opening balance", "a,b,c\n1.2.24,,100.5\n2.2.24,x,50.25\n3.2.24,y,25.25\n4.2.24,z,25\n",
     LOADS},
    {"dashes for missing values", "a,b\nx,-\n-,y\n-,-\n", LOADS},
    {"three dashes for missing values", "a,b\nx,---\n---,---\ny,z\n", LOADS},
    {"dashes beside a value", "a,b\nx,y\n---,z\n", LOADS},
    {"a dash in one column", "a\nx\n---\ny\n-\n", LOADS},
    {"stars as ratings", "a,b\n**,*\n****,***\n", LOADS},
    {"a ruler said to be data", "a,b\nx,y\n---,---\n", LOADS, ""},
    {"one group of two", "a,b,c\nN,,17\nN,x,10\nN,y,7\nS,,9\nS,x,3\nS,y,21\n", LOADS},
    {"multiples of one price", "a,b\nv,2.50\nw,2.50\nx,2.50\ny,5.00\nz,12.50\n", LOADS},
    {"quarters of an hour", "a,b\nw,1:15\nx,3:45\ny,2:45\nz,7:45\n", LOADS},
    {"a sum and its tax", "a,b,c\nw,31,36.89\nx,15,17.85\ny,14,16.66\nz,60,71.40\n", LOADS},
    {"prices a cent from a sum", "a,b\nw,2.50\nx,9.99\ny,7.49\n,19.99\nz,5.00\n", LOADS},
    {"a gap among other words", "a,b,c,d\nx,p,k,5\ny,q,l,7\nz,r,m,2\nw,s,,14\n", LOADS},
    {"a rating called Average", "a,b\nGood,10\nPoor,25\nBad,6\nAverage,9\n", LOADS},
    {"a last row that is the mean", "a,b\nw,10\nx,25\ny,7\nz,14\n", LOADS},
    {"a zero below amounts that cancel", "a,b\nw,10\nx,-25\ny,15\nz,0\n", LOADS},
    {"times of day", "a,b\nw,01:00\nx,02:30\ny,04:00\nz,07:30\n", LOADS},
    {"captions in every row", "a,b\nName:,Ann\nTown:,Oslo\n", LOADS},
    {"an id alone", "a,b,c\nX1,p,2\nX2,q,7\nX3,r,4\nX4,,\n", LOADS},
    {"a placeholder alone", "a,b,c\nX1,p,2\nX2,q,7\nX3,r,4\nTBD,,\n", LOADS},
    {"a name alone", "a,b,c\nAnn,p,2\nBo,q,7\nCy,r,4\nDi,,\n", LOADS},
    {"a first row with one value", "a,b\nThe Royal Dutch Shell Group,\nAral,1\nEsso,5\n", LOADS},
    {"a first task with no owner", "a,b\nCall the bank about the loan,\nPay the rent,x\nGo,y\n",
     LOADS},
    {"letters as values", "id,a,b,c\n1,b,c,a\n", LOADS},
    {"zeros", "a,b,c\nx,0,0\ny,0,0\nz,0,0\n,0,0\n", LOADS},
    {"repeated rows", "a,b,c\nx,12.34,7\n,12.34,7\n", LOADS},
    {"a large last row", "a,b,c,d\n...x,,90000,90000\n", LOADS},
    {"said to be data", "a,b\nx,5\nTotal,5\n", LOADS, ""},
    {"a last row with one value", "a,b\nAral,1\nBritish Petroleum plc,\n", LOADS},
    {"sparse rows", "a,b\nAral,\nEsso,1\nThe Royal Dutch Shell Group plc,\n", LOADS},
    {"a long value midway", "a,b\nx,1\nThe Royal Dutch Shell Group plc,\ny,2\n", LOADS},
    {"sentences", "a,b\nThe pump is out of order,1\nThe door does not close at all,\n", LOADS},
    {"one column", "a\nx\n\ny\nThe last of them is long\n", LOADS},
    {"a name as a value", "name,kind\nname,text\nkind,kind\n", LOADS},
    {"years as names", "name,2023,2024\nx,2024,2023\n", LOADS},
};

/* The 500 rows add up to 1997 and 1250. */
static GString *expand(const char *text)
{
    g_autoptr(GString) rows = g_string_new(NULL);
    for (int i = 1; i <= 500; i++)
        g_string_append_printf(rows, "shop,item,%d,2.5\n", i % 7 + 1);
    GString *file = g_string_new(text);
    g_string_replace(file, "...", rows->str, 0);
    return file;
}

static bool read_guarded(const Input *input, const ReadOptions *options, GError **error)
{
    g_autoptr(Reader) reader = reader_open(input, options, error);
    g_assert_nonnull(reader);
    g_autoptr(RowGuard) guard = row_guard_new(input, options, reader);
    Record record;
    ReadStep step = READ_RECORD;
    while ((step = reader_next(reader, &record, error)) == READ_RECORD)
        if (!row_guard_check(guard, &record, error))
            return false;
    return step == READ_END && row_guard_finish(guard, error);
}

static void check(const void *data)
{
    const Case *example = data;
    g_autoptr(GString) text = expand(example->text);
    g_auto(Fd) fd = memfd_create("file", 0);
    g_assert_true(fd_write(fd, text->str, text->len, "the file", NULL));
    g_autoptr(GRegex) footer = example->footer ? g_regex_new(example->footer, 0, 0, NULL) : NULL;
    Dialect dialect = {.encoding = "UTF-8",
                       .quote = "\"",
                       .header = true,
                       .footer = footer,
                       .trim = true,
                       .max_record_bytes = 1 << 20};
    g_autoptr(GError) error = NULL;
    bool loads = read_guarded(&(Input){fd, text->len, "file", UINT64_MAX, -1},
                              &(ReadOptions){.dialect = &dialect}, &error);
    if (!g_pattern_match_simple(example->reason, loads ? LOADS : error->message))
        g_test_fail_printf("got <%s>", loads ? LOADS : error->message);
}

static void add(const char *group, const Case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_strdup_printf("/%s/%s", group, cases[i].name);
        g_test_add_data_func(g_strdelimit(path, " ", '-'), &cases[i], check);
    }
}

/* Small numbers, gaps and short files give chance its best opening. */
static void test_random_rows_seldom_add_up(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Dialect dialect = {.encoding = "UTF-8", .quote = "\"", .header = true, .max_record_bytes = 99};
    int refused = 0;
    for (int file = 0; file < 2000; file++) {
        g_autoptr(GString) text = g_string_new("shop,item,qty,price\n");
        for (int rows = g_rand_int_range(random, 2, 40); rows > 0; rows--) {
            const char *item = g_rand_int_range(random, 0, 8) ? "tea" : "";
            int quantity = g_rand_int_range(random, 1, 10);
            g_string_append_printf(text, "x,%s,%d,%d\n", item, quantity,
                                   g_rand_int_range(random, 1, 100));
        }
        g_auto(Fd) fd = memfd_create("file", 0);
        g_assert_true(fd_write(fd, text->str, text->len, "the file", NULL));
        refused += !read_guarded(&(Input){fd, text->len, "file", UINT64_MAX, -1},
                                 &(ReadOptions){.dialect = &dialect}, NULL);
    }
    g_assert_cmpint(refused, ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    add("totals", totals, G_N_ELEMENTS(totals));
    add("notes", notes, G_N_ELEMENTS(notes));
    add("rulers", rulers, G_N_ELEMENTS(rulers));
    add("headers", headers, G_N_ELEMENTS(headers));
    add("ordinary", ordinary, G_N_ELEMENTS(ordinary));
    g_test_add_func("/ordinary/random-rows", test_random_rows_seldom_add_up);
    return g_test_run();
}
