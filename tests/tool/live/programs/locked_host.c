/* locked_host PLUGIN: forks while another thread has the loader's lock, which the child can then never get.
 * The child switches the plugin's sites, records, and exits. */
#include <dlfcn.h>
#include <link.h>
#include <semaphore.h>

#include "lib/runtime/scenario.h"

static sem_t has_lock, may_let_go;

static int hold_lock(struct dl_phdr_info *module, size_t size, void *unused) {
    (void)module, (void)size, (void)unused;
    sem_post(&has_lock);
    sem_wait(&may_let_go);
    return 1;
}

static void *walk_modules(void *unused) {
    dl_iterate_phdr(hold_lock, NULL);
    return unused;
}

int main(int count, char **arguments) {
    EXPECT_EQUAL(count, 2);
    int (*set)(const char *name, const char *value);
    void (*record)(unsigned series, unsigned first, unsigned count), *plugin = dlopen(arguments[1], RTLD_NOW);
    EXPECT(plugin);
    *(void **)&record = dlsym(plugin, "plugin_record");
    *(void **)&set = dlsym(plugin, "TimeTrace_set");
    record(0, 0, 1);
    sem_init(&has_lock, 0, 0);
    sem_init(&may_let_go, 0, 0);
    pthread_t walker = start_thread(walk_modules, 0);
    sem_wait(&has_lock);
    pid_t child = fork();
    if (!child) {
        record(0, 1, 1);
        EXPECT_EQUAL(set("sites", "-item*"), 0);
        record(0, 2, 1);
        exit(0);
    }
    EXPECT_EQUAL(wait_for(child), 0);
    sem_post(&may_let_go);
    pthread_join(walker, NULL);
    printf("%d\n", child);
    return 0;
}
