#include "documents.h"

static const Document VALUES[] = {
    {"numbers keep their digits", "a", "[{'a':12345678901234567890.10},{'a':-0},{'a':1E+400}]",
     "[a] 1:=12345678901234567890.10 2:=-0 3:=1E+400"},
    {"a string of digits is a string", "a", "[{'a':'007'},{'a':' x '}]", "[a] 1:007 2: x "},
    {"absent null and empty differ", "a b", "[{'a':1,'b':'x'},{'b':null},{'b':''},{}]",
     "[a|b] 1:=1|x 2:-|~ 3:-| 4:-|-"},
    {"keys come late and in any order", "a b", "[{'a':1},{'c':3,'b':2,'a':true}]",
     "[a|c|b] 1:=1|-|- 2:=true|=3|=2"},
    {"escapes", "a", "[{'\\u0061':'\\'\\\\\\/\\t\\u00e9\\ud83d\\ude00'}]", "[a] 1:'\\/\té😀"},
    {"what text cannot hold", "a", "[{'a':'\\u0000'},{'a':'\\ud83dx'},{'a':'\\ude00'}]",
     "[a] 1:?*\\u0000* 2:?*surrogate* 3:?*surrogate*"},
    {"NaN and Infinity", "a", "[{'a':NaN},{'a':Infinity},{'a':-Infinity}]",
     "[a] 1:=NaN 2:=Infinity 3:=-Infinity"},
    {"a key that repeats", "a b", "[{'a':1,'b':2,'a':3},{'a':4}]",
     "[a|b] 1:?*more than once*|=2 2:=4|-"},
    {"spellings between records are one key", "user_id", "[{'userId':1},{'USER_ID':2}]",
     "[userId] 1:=1 2:=2"},
    {"spellings in one record are two", "id", "[{'ID':1,'id':2}]", "[ID|id] 1:=1|=2"},
    {"spellings that the table tells apart", "ID id", "[{'ID':1},{'id':2}]",
     "[ID|id] 1:=1|- 2:-|=2"},
    {"objects are flattened", "address_city",
     "[{'address':{'city':'x','geo':{'lat':1}}},{'address':null}]",
     "[address/city|address/geo/lat] 1:x|=1 2:-|-"},
    {"an object that is always null", "a address_city addressee", "[{'a':1,'address':null}]",
     "[a|address_city] 1:=1|-"},
    {"nested values as written", "o* o/k", "[{'o':{ 'k':1.0, 'x':'\\n' },'t':[1, [2]]}]",
     "[o|o/k|t] 1:={ 'k':1.0, 'x':'\\n' }|=1.0|=[1, [2]]"},
    {"a path through an array", "t/k", "[{'t':[{'k':1}]},{'t':[{'k':1},{'k':2}]}]",
     "[t|t/k] 1:*|=1 2:*|?*more than once*"},
    {"scalars as records", "ids", "{'ids':[1,null,'x']}", "[ids] 1:=1 2:~ 3:x", "ids"},
    {"a scalar among objects", "a", "[{'a':1},null,2]", "[a] 1:=1 2!*not an object* 3!*"},
    {"the whole record", ".* a", "[{'a':1}]", "[.|a] 1:={'a':1}|=1"},
    {"a byte-order mark", "a", "\xef\xbb\xbf[{'a':'é'}]", "[a] 1:é"},
    {"UTF-16 with a mark", "a", "[{'a':'é'}]", "[a] 1:é", .saved_as = "UTF-16"},
    {"UTF-16 without", "a", "[{'a':'é'}]", "[a] 1:é", .saved_as = "UTF-16BE"},
    {"another encoding", "a", "[\n{'a':'é'}]", " FAILS line 2: *`encoding`*", .saved_as = "CP1252"},
    {"that encoding set", "a", "[{'a':'é'}]", "[a] 1:é", .saved_as = "CP1252",
     .encoding = "CP1252"},
};

static const Document RUNS[] = {
    {"lines", "a", "{'a':1}\r\n\r\n{'a':'\xe2\x80\xa8\xc2\x85'}\n\xef\xbb\xbf{'a':3}",
     "[a] 1:=1 3:\xe2\x80\xa8\xc2\x85 4:=3", .rejects = "{'a':1}\n{'a':3}\n"},
    {"values with no separator", "a", "{'a':1}{'a':2} {\n'a':3\n}", "[a] 1:=1 2:=2 3:=3"},
    {"a cut line leaves no trace", "a", "{'z':\n{'a':2}\n{'a':3}\n",
     "[a] 1!*ends within a value 2:=2 3:=3", .rejects = "{'z':\n{'a':3}\n"},
    {"each broken line is one row", "a",
     "{'a':1},'b':2}\noops\n{'a':'x\n{'a':01}\n[INFO] x\n{'a':1,}\n{'a':7}\n{'a':",
     "[a] 1!*more follows* 2!*at 'oops' 3!* 4!*zero* 5!* 6!*key* 7:=7 8!*"},
    {"a broken value of several lines", "a", "{\n  'a': [\n    {'a':5}\n  oops\n}\n{'a':2}\n",
     "[a] 1!*oops* 6:=2"},
    {"lines by another name", "a", "{'a':1}\n{'a\n{'a':3}", "[a] 1:=1 2!* 3:=3", .name = "a.json"},
    {"no line is JSON", "a", "a,b\n1,2\n", " FAILS line 1: not valid JSON*"},
    {"a cut array by the name of lines", "a", "[\n{'a':1},\n{'a':2}\n", " FAILS *cut short"},
    {"records inside lines", "k ../id",
     "{'t':[{'k':1},{'k':2}],'id':7}\n{'t':[{'k':3},{'k'\n{'id':9,'t':[{'k':4},{'k':5}]}\n",
     "[k|../id] 1:=1|=7 2:=2|=7 3!* 4:=4|=9 5:=5|=9", "t",
     .rejects =
         "{'id': 7, 't': [\n  {'k':1}\n]}\n{'t':[{'k':3},{'k'\n{'id': 9, 't': [\n  {'k':5}\n]}\n"},
    {"nothing", "a", "\n \n", ""},
};

static const Document RECORDS[] = {
    {"an array", "a", "[{'a':1},{'a':2},{'a':3}]", "[a] 1:=1 2:=2 3:=3",
     .rejects = "[\n  {'a':1},\n  {'a':3}\n]\n"},
    {"each record in a wrapper", "a", "[{'o':{'a':1}},{'o':{'a':2}},{'o':{'a':3}}]",
     "[a] 1:=1 2:=2 3:=3", .rejects = "[\n  {'o': {'a':1}},\n  {'o': {'a':3}}\n]\n"},
    {"an empty array", "a", "[]", ""},
    {"a cut array", "a", "[{'a':1},\n{'a':2}", " FAILS line 2: *cut short"},
    {"a cut document", "a", "{'data':[\n{'a':1}\n", " FAILS *cut short"},
    {"something after the array", "a", "[{'a':1}]\nWarning", " FAILS line 2: *Warning*"},
    {"a comma too many", "a", "[{'a':1},]", " FAILS line 1: *a value should be here, at ']'"},
    {"one object", "a b", "{'a':1,'b':2}", "[a|b] 1:=1|=2"},
    {"found under a key", "a b", "{'meta':{'a':0},'data':{'items':[{'a':1,'b':2}]}}",
     "[a|b] 1:=1|=2", .rejects = "{'data': {'items': [\n  {'a':1,'b':2}\n]}}\n"},
    {"two lists that fit", "a b c", "{'x':[{'a':1,'b':2,'c':3}],'y':[{'a':1,'b':2}]}",
     " FAILS both 'x' and 'y' *`records`*"},
    {"a list beside that hardly fits", "a b c", "{'x':[{'a':1,'b':2,'c':3}],'y':[{'a':1}]}",
     "[a|b|c] 1:=1|=2|=3"},
    {"nothing fits", "a", "{'error':'denied','details':[]}", " FAILS nothing in the file names*"},
    {"an error reply", "a", "{'error':'denied'}", " FAILS *nothing at `records` = 'data'*", "data"},
    {"no rows under the path", "a", "{'data':[],'count':0}", "", "data"},
    {"no rows on the way", "a", "{'data':[],'count':0}", "", "data/items"},
    {"null under the path", "a", "{'data':null}", "", "data"},
    {"enclosing values before and after", "k ../id ../../h/day",
     "{'o':[{'id':'a','t':[{'k':1},{'k':2},{'k':3}]},{'t':[{'k':4}]},{'t':[]},"
     "{'t':[{'k':5}],'id':'\\'c'}],'h':{'day':9}}",
     "[k|../id|../../h/day] 1:=1|a|=9 2:=2|a|=9 3:=3|a|=9 4:=4|-|=9 5:=5|'c|=9", "o/t",
     .rejects = "{'h': {'day': 9}, 'o': [\n  {'id': 'a', 't': [\n  {'k':1},\n  {'k':3}\n]},\n"
                "  {'id': '\\'c', 't': [\n  {'k':5}\n]}\n]}\n"},
    {"an enclosing array", "k ../tags*", "{'t':[{'k':1}],'tags':['x']}", "[k|../tags] 1:=1|=['x']"},
    {"an enclosing value twice", "k ../id", "{'id':1,'t':[{'k':1}],'id':2}",
     "* FAILS 'id' occurs more than once*"},
    {"the limit is on a record and not on the line", "a",
     "[{'a':1},{'a':2},{'a':3},{'a':4},{'a':5}]", "[a] 1:=1 2:=2 3:=3 4:=4 5:=5", .max_record = 24},
    {"a record past the limit", "a", "[{'a':[1,2,3,4,5,6,7,8,9,10,11,12]}]",
     "* FAILS *`max_record`*", .max_record = 24},
    {"without a table", "", "{'n':2,'links':[{'u':1}],'data':[{'a':1,'b':{'c':[2]}}]}",
     "[a|b/c] 1:=1|=[2]"},
};

static void check_nesting(size_t depth, const char *transcript)
{
    g_autofree char *opening = g_strnfill(depth - 1, '[');
    g_autofree char *closing = g_strnfill(depth - 1, ']');
    g_autofree char *text = g_strconcat("{'a':", opening, closing, "}", NULL);
    document_check(&(Document){"nesting", "a*", text, transcript, .name = "a.json"});
}

static void test_nesting_is_limited(void)
{
    check_nesting(200, "[a] 1:=[[[*");
    check_nesting(201, " FAILS line 1: the file nests more than 200 levels deep");
}

static void test_keys_that_are_data_are_one_value(void)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 2500; i++)
        g_string_append_printf(text, "{'scores':{'u%d':1}}\n", i);
    g_string_append(text, "{'scores':{'total':5}}");
    document_check(&(Document){"map", "scores_total", text->str,
                               "[scores|scores/total] 1:={'u0':1}|- * 2501:={'total':5}|=5",
                               .name = "a.jsonl"});
    document_check(&(Document){"wide", "u1", text->str, " FAILS *more than 2000 different keys*",
                               "scores", "a.jsonl"});
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    documents_add("a.json", VALUES, G_N_ELEMENTS(VALUES));
    documents_add("a.jsonl", RUNS, G_N_ELEMENTS(RUNS));
    documents_add("a.JSON", RECORDS, G_N_ELEMENTS(RECORDS));
    g_test_add_func("/json/nesting-is-limited", test_nesting_is_limited);
    g_test_add_func("/json/keys-that-are-data-are-one-value",
                    test_keys_that_are_data_are_one_value);
    return g_test_run();
}
