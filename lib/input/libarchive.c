#include "input/libarchive.h"

#include "base/library.h"

LibarchiveFunctions libarchive;

static const LibraryFunction FUNCTIONS[] = {
#define LIBARCHIVE_FUNCTION(name) {#name, (void *)&libarchive.name},
    LIBARCHIVE_FUNCTIONS(LIBARCHIVE_FUNCTION)
#undef LIBARCHIVE_FUNCTION
};

bool libarchive_load(GError **error)
{
    static Library library = {"libarchive.so.13", "reading zip, xlsx, zstd and bzip2", FUNCTIONS,
                              G_N_ELEMENTS(FUNCTIONS)};
    return library_load(&library, error);
}
