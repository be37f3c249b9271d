#include "base/library.h"

#include <dlfcn.h>
#include <pthread.h>

static bool load(const Library *library, GError **error)
{
    void *handle = dlopen(library->soname, RTLD_NOW);
    void *address = handle;
    for (size_t i = 0; address && i < library->function_count; i++) {
        address = dlsym(handle, library->functions[i].name);
        *(void **)library->functions[i].pointer = address;
    }
    return address || error_set(error, FAULT_SETUP, "%s needs %s: %s", library->purpose,
                                library->soname, dlerror());
}

bool library_load(Library *library, GError **error)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    bool usable = library->loaded = library->loaded || load(library, error);
    pthread_mutex_unlock(&mutex);
    return usable;
}
