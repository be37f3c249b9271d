#include "documents.h"

#define DECLARED(encoding) "<?xml version='1.0' encoding='" encoding "'?>"
#define UNDER_DTD "<!DOCTYPE r SYSTEM 'r.dtd'>"

static const Document VALUES[] = {
    {"attributes are fields", "a b", "<r><i a='1' b=''/><i b=' x '/></r>", "[@a|@b] 1:1| 2:-|x"},
    {"attributes and text", "price cur", "<r><price cur='E'>1</price><price>2</price></r>",
     "[price|@cur] 1:1|E 2:2|-"},
    {"one name in three places", "a b", "<r><i a='1'><a>2</a><b k='4'><a>3</a></b></i></r>",
     "[@a|a|b|b/@k|b/a] 1:1|2|=<b k='4'><a>3</a></b>|4|3"},
    {"the record recurs inside itself", "a", "<r><i><a>1</a><i><a>2</a></i></i><i><a>3</a></i></r>",
     "[a|i/a] 1:1|2 2:3|-", "i"},
    {"a child repeats", "a b", "<r><i><a>1</a><b/><a>2</a><a/></i><i><a>3</a></i></r>",
     "[a|b] 1:=<a>1</a><a>2</a><a/>| 2:3|-"},
    {"an attribute of a child that repeats", "a/@k", "<r><i><a k='1'/><a k='2'/></i></r>",
     "[a|a/@k] 1:*|?*more than once*"},
    {"absent empty and nil", "a",
     "<r xmlns:x='u'><i/><i><a/></i><i><a x:nil='true'/></i><i><a x:nil='1'> </a></i>"
     "<i><a x:nil='false'>5</a></i></r>",
     "[a] 1:- 2: 3:~ 4:~ 5:5"},
    {"text in pieces", "a", "<r><i><a> x&amp;<![CDATA[<y>]]>&#233;<!-- c -->\r\nz </a></i></r>",
     "[a] 1:x&<y>é\nz"},
    {"a line break in an attribute", "a", "<r><i a='x\ny&#10;z'/></r>", "[@a] 1:x y\nz"},
    {"prefixes", "a b",
     "<p:r xmlns:p='u' xmlns='v'><p:i q:b='1'><a>2</a></p:i><i><p:a>3</p:a></i></p:r>",
     "[@b|a] 1:1|2 2:-|3"},
    {"escaped names", "unit_price", "<r><i><Unit_x0020_Price>1</Unit_x0020_Price></i></r>",
     "[Unit Price] 1:1"},
    {"a column that takes nested values", "a*", "<r><i><a k='1'/></i></r>", "[a] 1:=<a k='1'/>"},
};

static const Document SYNTAX[] = {
    {"a declared encoding", "a", DECLARED("windows-1252") "<r><i a='€'/></r>", "[@a] 1:€",
     .saved_as = "CP1252", .rejects = DECLARED("UTF-8") "\n<r>\n  <i a='€'/>\n</r>\n"},
    {"one of several bytes", "a", DECLARED("Shift_JIS") "<r><i a='表'/></r>", "[@a] 1:表",
     .saved_as = "SJIS"},
    {"UTF-16", "a", DECLARED("utf-16") "<r><i a='é'/></r>", "[@a] 1:é", .saved_as = "UTF-16"},
    {"UTF-16 declared over UTF-8", "a", DECLARED("utf-16") "<r><i a='é'/></r>", "[@a] 1:é"},
    {"a wrong declaration", "a", DECLARED("UTF-8") "\n<r><i a='é'/></r>",
     " FAILS line 2: *`encoding`*", .saved_as = "CP1252"},
    {"the setting overrules it", "a", DECLARED("UTF-8") "<r><i a='é'/></r>", "[@a] 1:é",
     .saved_as = "CP1252", .encoding = "CP1252",
     .rejects = DECLARED("CP1252") "\n<r>\n  <i a='\xe9'/>\n</r>\n"},
    {"an unknown encoding", "a", DECLARED("x-own") "<r/>", " FAILS *unknown encoding 'x-own'*"},
    {"blank lines before the declaration", "a",
     "\xef\xbb\xbf\n\n" DECLARED("UTF-8") "\n<r><i a='1'></r>", " FAILS line 4, *mismatched tag"},
    {"an entity of HTML", "a", "<r>\n<i><a>&nbsp;</a></i></r>", " FAILS line 2, *entity*"},
    {"a control character", "a", "<r><i><a>&#x1F;</a></i></r>",
     " FAILS line 1, *invalid character*"},
    {"a second root", "a", "<r><i a='1'/></r>\n<r/>", " FAILS line 2, *more follows*"},
    {"a cut file", "a", "<r><i a='1'/>", " FAILS *cut short"},
    {"a DTD that is not needed", "a b", UNDER_DTD "<r><i a='&lt;&#65;'><b>&amp;</b></i></r>",
     "[@a|b] 1:<A|&"},
    {"an entity of a DTD in text", "a", UNDER_DTD "<r><i><a>x&eacute;y</a></i></r>",
     " FAILS line 1: the entity 'eacute' *never fetched*"},
    {"an entity of a DTD in an attribute", "a", UNDER_DTD "<r><i a='x&eacute;y'/></r>",
     " FAILS line 1: the entity 'eacute' *never fetched*"},
    {"a declared entity", "a", "<!DOCTYPE r [<!ENTITY e 'x'>]><r><i a='&e;'/></r>",
     " FAILS *'e' is declared in the DOCTYPE*"},
    {"a declared external entity", "a", "<!DOCTYPE r [<!ENTITY e SYSTEM 'e.txt'>]><r>&e;</r>",
     " FAILS *'e' is declared in the DOCTYPE*"},
    {"an Excel 2003 spreadsheet", "a",
     "<Workbook xmlns='urn:schemas-microsoft-com:office:spreadsheet'/>", " FAILS *Excel 2003*"},
    {"no text", "a", "\n", ""},
};

static const Document RECORDS[] = {
    {"after comments and a schema", "name type",
     "<!-- c --><?pi x?><r><xs:schema xmlns:xs='http://www.w3.org/2001/XMLSchema'>"
     "<xs:element name='a' type='b'/></xs:schema><i><name>1</name><type>2</type></i></r>",
     "[name|type] 1:1|2"},
    {"the root as the record", "a b", "<r a='1'><b>2</b></r>", "[@a|b] 1:1|2",
     .rejects = DECLARED("UTF-8") "\n<r a='1'><b>2</b></r>\n"},
    {"two elements that fit", "a", "<r><x a='1'/><x a='2'/><y a='3'/></r>",
     " FAILS both 'r/x' and 'r/y'*"},
    {"a wrong name", "a", "<r><i a='1'/><i a='2'/></r>",
     " FAILS *nothing at `records` = 'row'*'r/i'", "row"},
    {"a root with no content", "a", "<r day='1'>\n<list/></r>", "", "row"},
    {"the same without records", "a", "<r day='1'/>", ""},
    {"the end of a path", "a", "<r><x><i a='1'/></x><y><i a='2'/></y></r>", "[@a] 1:2", "y/i"},
    {"records in several places", "a b ../@n",
     "<r><x n='p'><i a='1'/></x><y><i b='2'/><i a='3'/></y></r>",
     "[@a|../@n|@b] 1:1|p|- 2:-|-|2 3:3|-|-", "i",
     .rejects = DECLARED("UTF-8") "\n<r>\n  <x n='p'>\n    <i a='1'/>\n</x>\n\n  <y>\n    <i "
                                  "a='3'/>\n</y>\n</r>\n"},
    {"enclosing values before and after", "a ../id ../../h/day",
     "<r><s><id>&lt;</id><i a='1'/></s><s><i a='2'/><i a='3'/><id>q</id></s><s><i a='4'/></s>"
     "<h><day>9</day></h></r>",
     "[@a|../id|../../h/day] 1:1|<|9 2:2|q|9 3:3|q|9 4:4|-|9", "s/i",
     .rejects =
         DECLARED("UTF-8") "\n<r><h><day>9</day></h>\n  <s><id>&#60;</id>\n    <i a='1'/>\n</s>"
                           "\n  <s><id>q</id>\n    <i a='3'/>\n</s>\n</r>\n"},
    {"an enclosing value twice", "a ../id", "<r><id>1</id><id>2</id><i a='1'/></r>",
     "* FAILS 'r/id' occurs more than once*", "i"},
    {"a record past the limit", "a", "<r><i><a>1</a><a>2</a><a>3</a><a>4</a></i></r>",
     "* FAILS *`max_record`*", "i", .max_record = 24},
    {"without a table", "", "<r><h><d>1</d></h><i a='1'><t>x</t><t>y</t></i><i a='2'/></r>",
     "[@a|t] 1:1|=<t>x</t><t>y</t> 2:2|-"},
    {"one record without a table", "", "<r><i a='1'><b>2</b></i></r>", "[@a|b] 1:1|2"},
};

static void check_nesting(size_t depth, const char *transcript)
{
    g_autoptr(GString) text = g_string_new("x");
    for (size_t i = 0; i < depth; i++)
        g_string_append(g_string_prepend(text, "<a>"), "</a>");
    document_check(&(Document){"nesting", "a*", text->str, transcript, "/a", "a.xml"});
}

static void test_nesting_is_limited(void)
{
    check_nesting(200, "[a] 1:=<a><a>*");
    check_nesting(201, " FAILS line 1: the file nests more than 200 levels deep");
}

static void test_names_are_limited(void)
{
    g_autoptr(GString) text = g_string_new("<r>");
    for (int i = 0; i < 2500; i++)
        g_string_append_printf(text, "<i%d a='1'/>", i);
    document_check(&(Document){"names", "a", g_string_append(text, "</r>")->str,
                               " FAILS *too many different names*", .name = "a.xml"});
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    documents_add("a.xml", VALUES, G_N_ELEMENTS(VALUES));
    documents_add("a.xml", SYNTAX, G_N_ELEMENTS(SYNTAX));
    documents_add("a.xml", RECORDS, G_N_ELEMENTS(RECORDS));
    g_test_add_func("/xml/nesting-is-limited", test_nesting_is_limited);
    g_test_add_func("/xml/names-are-limited", test_names_are_limited);
    return g_test_run();
}
