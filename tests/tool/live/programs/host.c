/* host PLUGIN: switches sites while a plugin that uses the shared library comes and goes, and after other
 * memory has taken its place. It has no recorder of its own. */
#include <dlfcn.h>
#include <link.h>

#include "lib/runtime/scenario.h"

static int (*set)(const char *name, const char *value);

static void *load_and_record(const char *path, unsigned first) {
    void (*record)(unsigned series, unsigned first, unsigned count), *plugin = dlopen(path, RTLD_NOW);
    EXPECT(plugin);
    *(void **)&record = dlsym(plugin, "plugin_record");
    if (!set)
        *(void **)&set = dlsym(plugin, "TimeTrace_set");
    record(0, first, 1);
    return plugin;
}

static int find_data(struct dl_phdr_info *module, size_t size, void *range) {
    uintptr_t page = (uintptr_t)getpagesize();
    (void)size;
    for (int i = 0; strstr(module->dlpi_name, "plugin") && i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W) {
            ((uintptr_t *)range)[0] = (module->dlpi_addr + segment->p_vaddr) & -page;
            ((uintptr_t *)range)[1] = module->dlpi_addr + segment->p_vaddr + segment->p_memsz;
        }
    }
    return 0;
}

__attribute__((no_sanitize_address)) static void copy_past_red_zones(char *to, const volatile char *from,
                                                                     size_t size) {
    while (size--)
        *to++ = *from++;
}

static bool is_stopping;

static void *switch_all_the_time(void *unused) {

    for (unsigned turn = 0; !__atomic_load_n(&is_stopping, __ATOMIC_RELAXED); turn++) {
        EXPECT_EQUAL(set("sites", turn % 2 ? "-*" : "-item*"), 0);
        sched_yield();
    }
    return unused;
}

int main(int count, char **arguments) {
    EXPECT_EQUAL(count, 2);
    void *plugin = load_and_record(arguments[1], 0);
    EXPECT_EQUAL(set("sites", "-item*"), 0);
    EXPECT_EQUAL(dlclose(load_and_record(arguments[1], 1)), 0);
    EXPECT_EQUAL(set("sites", ""), 0);
    EXPECT_EQUAL(dlclose(load_and_record(arguments[1], 2)), 0);

    /* The worst successor: the very bytes of the sites, at their old addresses. */
    uintptr_t range[2] = {0};
    dl_iterate_phdr(find_data, range);
    size_t size = range[1] - range[0];
    EXPECT(size);
    char *before = share(size);
    copy_past_red_zones(before, (char *)range[0], size);
    EXPECT_EQUAL(dlclose(plugin), 0);
    EXPECT_EQUAL(set("sites", "-nothing"), 0);
    char *successor =
        mmap((void *)range[0], size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bool is_in_place = successor == (char *)range[0];
    copy_past_red_zones(successor, before, size);
    EXPECT_EQUAL(set("sites", "-*"), 0);
    EXPECT_EQUAL(memcmp(successor, before, size), 0);
    munmap(successor, size);

    pthread_t switcher = start_thread(switch_all_the_time, 0);
    for (int round = 0; round < 200; round++)
        EXPECT_EQUAL(dlclose(load_and_record(arguments[1], 3)), 0);
    __atomic_store_n(&is_stopping, true, __ATOMIC_RELAXED);
    pthread_join(switcher, NULL);
    load_and_record(arguments[1], 3);
    EXPECT_EQUAL(set("sites", "+*"), 0);
    load_and_record(arguments[1], 4);
    puts(is_in_place ? "replaced" : "not replaced");
    return 0;
}
