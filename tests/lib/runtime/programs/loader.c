/* loader local|global PLUGIN...: has no recorder of its own. Loads each plugin twice, and unloads it while a
 * thread that has recorded in it still runs. Each plugin has its own series. */
#include <dlfcn.h>

#include "lib/runtime/scenario.h"

static pthread_barrier_t step;
static void (*record)(unsigned series, unsigned first, unsigned count);
static unsigned series;

static void *record_and_outlive(void *first) {
    record(series, (unsigned)(uintptr_t)first, 5);
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    return NULL;
}

static void use(const char *path, int scope, unsigned first) {
    void *plugin = dlopen(path, RTLD_NOW | scope);
    if (!plugin)
        fprintf(stderr, "%s\n", dlerror());
    EXPECT(plugin);
    void (*resume)(void);
    *(void **)&record = dlsym(plugin, "plugin_record");
    *(void **)&resume = dlsym(plugin, "TimeTrace_resume");
    if (!series && getenv("RESUME"))
        resume();
    record(series, first, 5);
    pthread_t thread = start_thread(record_and_outlive, first + 5);
    pthread_barrier_wait(&step);
    EXPECT_EQUAL(dlclose(plugin), 0);
    pthread_barrier_wait(&step);
    pthread_join(thread, NULL);
}

int main(int count, char **arguments) {
    pthread_barrier_init(&step, NULL, 2);
    int scope = strcmp(arguments[1], "global") == 0 ? RTLD_GLOBAL : RTLD_LOCAL;
    for (; (int)series + 2 < count; series++) {
        use(arguments[series + 2], scope, 0);
        use(arguments[series + 2], scope, 10);
    }
    /* The fork handlers of every copy must still be there. */
    pid_t child = fork();
    if (!child)
        _exit(0);
    return wait_for(child);
}
