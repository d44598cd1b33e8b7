#include "record/loaded.h"

#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "record/arena.h"
#include "record/catalog.h"

_Static_assert(offsetof(struct tt_loaded_module, path) ==
                   offsetof(struct tt_loaded_module, record) + sizeof(struct tt_module_record),
               "the record and the path are copied as one");

static struct tt_loaded_module *newest;
static uint32_t last_number;

static bool holds(const struct dl_phdr_info *info, uintptr_t address) {
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && address - info->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

static void read_build_id(struct tt_module_record *record, const char *notes, size_t size, size_t alignment) {
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t value_at = (at + sizeof *note + note->n_namesz + alignment - 1) & -alignment;
        at = (value_at + note->n_descsz + alignment - 1) & -alignment;
        if (at <= size && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
            memcmp(note + 1, "GNU", sizeof "GNU") == 0) {
            record->build_id_size = note->n_descsz < TT_MAX_BUILD_ID ? note->n_descsz : TT_MAX_BUILD_ID;
            memcpy(record->build_id, notes + value_at, record->build_id_size);
        }
    }
}

static void read_segments(struct tt_loaded_module *module, const struct dl_phdr_info *info) {
    module->record.bias = info->dlpi_addr;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_NOTE) {
            read_build_id(&module->record, (const char *)start, segment->p_memsz,
                          segment->p_align == 8 ? 8 : 4);
        } else if (segment->p_type == PT_GNU_EH_FRAME) {
            module->unwind_index = start;
        } else if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
            module->code_start = module->code_end ? module->code_start : start;
            module->code_end = start + segment->p_memsz;
        }
    }
}

/* Without a build id, a plugin that was rebuilt between two loads is told apart only by its layout. */
static bool is_same(const struct tt_loaded_module *a, const struct tt_loaded_module *b) {
    return a->record.bias == b->record.bias && a->code_end == b->code_end &&
           a->unwind_index == b->unwind_index &&
           memcmp(a->record.build_id, b->record.build_id, sizeof a->record.build_id) == 0 &&
           strcmp(a->loader_name, b->loader_name) == 0;
}

/* The path must still lead to the file from another folder. The vdso's name, which has no slash, is none. */
static void find_path(char path[TT_MAX_MODULE_PATH], const struct dl_phdr_info *info, const char *name) {
    bool is_executable = (uintptr_t)info->dlpi_phdr == getauxval(AT_PHDR);
    /* If the loader was run as a command, it is what /proc/self/exe names. */
    if (is_executable && (getauxval(AT_BASE) || !*name) &&
        readlink("/proc/self/exe", path, TT_MAX_MODULE_PATH - 1) > 0)
        return;
    if (!*name && getauxval(AT_EXECFN))
        name = (const char *)getauxval(AT_EXECFN);
    size_t length = 0;
    if (*name != '/' && strchr(name, '/') && getcwd(path, TT_MAX_MODULE_PATH - 2)) {
        length = strlen(path);
        path[length++] = '/';
    }
    memcpy(path + length, name, strnlen(name, TT_MAX_MODULE_PATH - 1 - length));
}

static struct tt_loaded_module *add(const struct tt_loaded_module *found, const struct dl_phdr_info *info) {
    size_t name_size = strlen(found->loader_name) + 1;
    struct tt_loaded_module *module = tt_arena_take(sizeof *module + TT_MAX_MODULE_PATH + name_size);
    uint32_t number = module ? __atomic_add_fetch(&last_number, 1, __ATOMIC_RELAXED) : 0;
    if (!number || number > TT_MAX_MODULE)
        return NULL;
    *module = *found;
    module->record.number = number;
    module->loader_name = memcpy(module->path + TT_MAX_MODULE_PATH, found->loader_name, name_size);
    find_path(module->path, info, found->loader_name);
    module->record_size = sizeof module->record + strlen(module->path) + 1;
    module->older = __atomic_load_n(&newest, __ATOMIC_RELAXED);
    /* Pairs with the acquires below. Threads that race here number a module twice, and both are valid. */
    while (!__atomic_compare_exchange_n(&newest, &module->older, module, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    return module;
}

struct tt_loaded_module *tt_loaded_from(const struct dl_phdr_info *info, uintptr_t address) {
    if (!holds(info, address))
        return NULL;
    struct tt_loaded_module found = {.loader_name = info->dlpi_name ? info->dlpi_name : ""};
    read_segments(&found, info);
    struct tt_loaded_module *known = __atomic_load_n(&newest, __ATOMIC_ACQUIRE);
    while (known && !is_same(known, &found))
        known = known->older;
    return known ? known : add(&found, info);
}

struct search {
    uintptr_t address;
    struct tt_loaded_module *module;
};

static int consider(struct dl_phdr_info *info, size_t size, void *context) {
    struct search *search = context;
    (void)size;
    search->module = tt_loaded_from(info, search->address);
    return search->module != NULL;
}

struct tt_loaded_module *tt_loaded_find(uintptr_t address) {
    struct search search = {address, NULL};
    int saved_errno = errno;
    dl_iterate_phdr(consider, &search);
    errno = saved_errno;
    return search.module;
}

bool tt_loaded_describe(struct tt_pool *pool, struct tt_loaded_module *module) {
    if (__atomic_load_n(&module->described_in, __ATOMIC_ACQUIRE) == pool->id)
        return true;
    if (!tt_catalog_add(pool, TT_RECORD_MODULE, &module->record, module->record_size))
        return false;
    /* Pairs with the acquire above: whatever refers to the module comes after its record. */
    __atomic_store_n(&module->described_in, pool->id, __ATOMIC_RELEASE);
    return true;
}

void tt_loaded_inherit(struct tt_pool *pool) {
    for (struct tt_loaded_module *module = __atomic_load_n(&newest, __ATOMIC_ACQUIRE); module;
         module = module->older)
        if (__atomic_load_n(&module->described_in, __ATOMIC_RELAXED))
            tt_loaded_describe(pool, module);
}
