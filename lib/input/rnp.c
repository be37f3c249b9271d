#include "input/rnp.h"

#include <dlfcn.h>
#include <pthread.h>

Rnp rnp;

static const struct {
    const char *name;
    void *member;
} SYMBOLS[] = {
#define RNP_SYMBOL(name) {"rnp_" #name, (void *)&rnp.name},
    RNP_FUNCTIONS(RNP_SYMBOL)
#undef RNP_SYMBOL
};

static bool load(GError **error)
{
    void *library = dlopen("librnp.so.0", RTLD_NOW);
    void *address = library;
    for (size_t i = 0; address && i < G_N_ELEMENTS(SYMBOLS); i++) {
        address = dlsym(library, SYMBOLS[i].name);
        *(void **)SYMBOLS[i].member = address;
    }
    return address || error_set(error, FAULT_SETUP, "OpenPGP needs librnp: %s", dlerror());
}

bool rnp_library_load(GError **error)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static bool loaded;
    pthread_mutex_lock(&mutex);
    bool usable = loaded = loaded || load(error);
    pthread_mutex_unlock(&mutex);
    return usable;
}
