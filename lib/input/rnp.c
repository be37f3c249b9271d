#include "input/rnp.h"

#include "base/library.h"

Rnp rnp;

static const LibraryFunction FUNCTIONS[] = {
#define RNP_FUNCTION(name) {"rnp_" #name, (void *)&rnp.name},
    RNP_FUNCTIONS(RNP_FUNCTION)
#undef RNP_FUNCTION
};

bool rnp_library_load(GError **error)
{
    static Library library = {"librnp.so.0", "OpenPGP", FUNCTIONS, G_N_ELEMENTS(FUNCTIONS)};
    return library_load(&library, error);
}
