/* Which lines are a table's rows, and what they take from the lines above. */
#include "reading.h"

static const Example skipped[] = {
    {"comments anywhere",
     {.names = "a b", .skip_lines = "^#"},
     BYTES("# a,b,c\n# \"open\na,b\n1,x\n# at 10:02, \"again\n2,\"y\n# kept\"\n"),
     "[a|b] 4:1|x 6:2|y\n# kept"},
    {"units", {.names = "a b", .skip_lines = "^-,"}, BYTES("a,b\n-,m\n1,2\n"), "[a|b] 3:1|2"},
    {"not anchored",
     {.names = "a b", .skip_lines = "total"},
     BYTES("a,b\n1,2\nSubtotal,2\n3,4"),
     "[a|b] 2:1|2 4:3|4"},
    {"the empty pattern skips nothing",
     {.names = "a b", .skip_lines = ""},
     BYTES("a,b\n1,2\n"),
     "[a|b] 2:1|2"},
    {"a header in a comment",
     {.names = "a b", .skip_lines = "^#"},
     BYTES("# log\n# a,b\n1,x\n"),
     "[# a|b] 3:1|x"},
    {"they do not choose the delimiter",
     {.headerless = true, .fields = 2, .skip_lines = "^#"},
     BYTES("#a,b\n#c,d\n#e,f\n1;x\n"),
     " 4:1|x"},
    {"a footer does not count them",
     {.names = "a b", .skip_lines = "^[#E]", .footer = "^END (\\d+)"},
     BYTES("a,b\n1,x\n#\nEND 1\n# bye\n"),
     "[a|b] 2:1|x"},
    {"with another row end",
     {.names = "a b", .skip_lines = "^#", .row_end = "~"},
     BYTES("a,b~#\n,~1,x~"),
     "[a|b] *:1|x"},
    {"a byte-order mark where files were joined",
     {.headerless = true, .fields = 2},
     BYTES("\uFEFFA,1\n\uFEFF\"B\",2\n"),
     " 1:A|1 2:B|2"},
};

#define DETAILS .headerless = true, .fields = 2, .only_lines = "^D,"
#define BATCHES "H,1,\"two\nlines\"\nD,a\nD,b\n\nH,2,\"and\nD,x\"\nD,c\n"

static const Example types[] = {
    {"among another table's",
     {DETAILS, .others_lines = "^H,"},
     BYTES(BATCHES),
     " 3:D|a 4:D|b 8:D|c"},
    {"the other table",
     {.headerless = true, .fields = 3, .only_lines = "^H,", .others_lines = "^D,"},
     BYTES(BATCHES),
     " 1:H|1|two\nlines 6:H|2|and\nD,x"},
    {"a first line that nothing takes",
     {DETAILS},
     BYTES("X\nD,a\n"),
     " FAILS line 1, \"X\", *`skip_lines`"},
    {"a later one", {DETAILS}, BYTES("D,a\nX,b\n"), " 1:D|a FAILS line 2, \"X,b\", *`skip_lines`"},
    {"none", {DETAILS, .others_lines = "^H"}, BYTES("H\n"), " FAILS no line matches `only_lines`*"},
    {"a header of another type",
     {.names = "a b", .only_lines = "^D,", .others_lines = "^E", .skip_lines = "^C"},
     BYTES("C,made today\nE,1\nI,a,b\nD,1,x\nE,2\nD,2,y\n"),
     "[I|a|b] 4:D|1|x 6:D|2|y"},
    {"the footer counts every table's",
     {DETAILS, .others_lines = "^H,", .footer = "^T,(\\d+)"},
     BYTES(BATCHES "T,5\n"),
     " 3:D|a 4:D|b 8:D|c"},
    {"and not only one's",
     {DETAILS, .others_lines = "^H,", .footer = "^T,(\\d+)"},
     BYTES(BATCHES "T,3\n"),
     "* FAILS *counts 3 rows, but the file has 5"},
    {"also if there is none of this table's",
     {DETAILS, .others_lines = "^H,", .footer = "^T,(\\d+)"},
     BYTES("H,1\nT,3\n"),
     " FAILS *counts 3 rows, but the file has 1"},
    {"a table of footers",
     {.headerless = true,
      .fields = 2,
      .only_lines = "^T",
      .others_lines = "^D",
      .footer = "^T,(\\d+)"},
     BYTES("D,a\nT,2\n"),
     " 2:T|2"},
    {"and its neighbour",
     {DETAILS, .others_lines = "^T", .footer = "^T,(\\d+)"},
     BYTES("D,a\nT,2\n"),
     " 1:D|a"},
    {"a record below the footer",
     {DETAILS, .footer = "^T"},
     BYTES("D,a\nT\nD,b\n"),
     " 1:D|a FAILS *line 3 below it*"},
};

static const Example carried[] = {
    {"from a title",
     {.names = "a b", .from_line = "^Account:(.*)"},
     BYTES("Account: 42\na,b\n1,x\n"),
     "[a|b] 3:1|x|42"},
    {"from a line of skip_rows",
     {.headerless = true, .fields = 2, .skip_rows = 1, .from_line = "^Account (\\d+)"},
     BYTES("Account 42\n1,x\n"),
     " 2:1|x|42"},
    {"from the latest parent",
     {DETAILS, .others_lines = "^H,", .from_line = "^H,(\\d+)"},
     BYTES(BATCHES),
     " 3:D|a|1 4:D|b|1 8:D|c|2"},
    {"from an earlier row, never its own",
     {.headerless = true, .fields = 2, .from_line = "^(\\d)"},
     BYTES("1,x\n2,y\n3,z\n"),
     " 1:1|x|no earlier line matches `from_line` 2:2|y|1 3:3|z|2"},
};

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    examples_add("skipped", skipped, G_N_ELEMENTS(skipped));
    examples_add("types", types, G_N_ELEMENTS(types));
    examples_add("carried", carried, G_N_ELEMENTS(carried));
    return g_test_run();
}
