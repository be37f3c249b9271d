#include "format/format.h"

void reader_free(Reader *reader)
{
    if (!reader)
        return;
    g_clear_pointer(&reader->stated_totals, g_ptr_array_unref);
    reader->format->free(reader);
}

void reader_add_totals(Reader *reader, GPtrArray **totals)
{
    if (!reader->stated_totals)
        reader->stated_totals = g_steal_pointer(totals);
    else if (*totals)
        g_ptr_array_extend_and_steal(reader->stated_totals, g_steal_pointer(totals));
}
