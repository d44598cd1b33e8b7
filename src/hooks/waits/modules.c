#include "waits/modules.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

#include "record/loaded.h"

#ifdef DLFO_EH_SEGMENT_TYPE

void tt_modules_start(void) {}

const uint8_t *tt_modules_unwind_index(uintptr_t address, const char **name) {
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found))
        return NULL;
    *name = found.dlfo_link_map->l_name;
    return found.dlfo_eh_frame;
}

static struct tt_loaded_module *find(uintptr_t address) {
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found))
        return NULL;
    const struct link_map *map = found.dlfo_link_map;
    const ElfW(Ehdr) *header = found.dlfo_map_start;
    struct dl_phdr_info info = {.dlpi_addr = map->l_addr, .dlpi_name = map->l_name};
    /* The kernel may leave gaps in an executable, and then only the one segment is found. */
    if (map == _r_debug.r_map) {
        info.dlpi_phdr = (const ElfW(Phdr) *)getauxval(AT_PHDR);
        info.dlpi_phnum = getauxval(AT_PHNUM);
    } else if (memcmp(header->e_ident, ELFMAG, SELFMAG) == 0) {
        info.dlpi_phdr = (const ElfW(Phdr) *)((const char *)header + header->e_phoff);
        info.dlpi_phnum = header->e_phnum;
    }
    return tt_loaded_from(&info, address);
}

#else

enum { MOST_MODULES = 512 };

static struct dl_phdr_info modules[MOST_MODULES];
static size_t module_count;

static int remember(struct dl_phdr_info *info, size_t size, void *context) {
    (void)context;
    memcpy(&modules[module_count++], info, size < sizeof *info ? size : sizeof *info);
    return module_count == MOST_MODULES;
}

void tt_modules_start(void) {
    dl_iterate_phdr(remember, NULL);
}

static struct tt_loaded_module *find(uintptr_t address) {
    struct tt_loaded_module *module = NULL;
    for (size_t i = 0; i < module_count && !module; i++)
        module = tt_loaded_from(&modules[i], address);
    return module;
}

const uint8_t *tt_modules_unwind_index(uintptr_t address, const char **name) {
    const struct tt_loaded_module *module = find(address);
    *name = module ? module->loader_name : NULL;
    return module ? (const uint8_t *)module->unwind_index : NULL;
}

#endif

uint64_t tt_modules_locate(struct tt_pool *pool, uintptr_t address) {
    struct tt_loaded_module *module = find(address);
    if (!module || !tt_loaded_describe(pool, module))
        return 0;
    return tt_location(module->record.number, address - module->record.bias);
}
