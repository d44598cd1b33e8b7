#include "base/module.h"

#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <string.h>

/* A static program has none. */
extern ElfW(Dyn) _DYNAMIC[] __attribute__((weak)); // NOLINT(readability-redundant-declaration)

__attribute__((used, visibility("hidden"))) int tt_module_recording;

/* Other releases read this note too: its value is the distance from itself to tt_module_recording. */
#define NOTE_NAME "TimeTrace"
__asm__(".pushsection .note.timetrace,\"a\",%note\n"
        ".balign 4\n"
        ".long 10, 4, 1\n"
        ".asciz \"" NOTE_NAME "\"\n"
        ".balign 4\n"
        ".long tt_module_recording - .\n"
        ".popsection");

static int find_own_name(struct dl_phdr_info *module, size_t size, void *name) {
    (void)size;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        uintptr_t offset = (uintptr_t)&tt_module_recording - module->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && offset < segment->p_memsz) {
            *(const char **)name = module->dlpi_name;
            return 1;
        }
    }
    return 0;
}

void *tt_module_symbol(void *library, const char *name) {
    return dlsym(library, name);
}

/* dlopen is looked up, because glibc warns at every static link that names it. */
void *tt_module_open(const char *name, int flags) {
    void *(*open_library)(const char *, int), *address = tt_module_symbol(RTLD_DEFAULT, "dlopen");
    memcpy(&open_library, &address, sizeof address);
    return address ? open_library(name, flags) : NULL;
}

/* The shared library is linked so, and asking the loader again would slow every start. */
static bool is_never_unloaded(void) {
    for (const ElfW(Dyn) *entry = _DYNAMIC; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_FLAGS_1)
            return entry->d_un.d_val & DF_1_NODELETE;
    return false;
}

void tt_module_keep_loaded(void) {
    const char *name = NULL;
    if (is_never_unloaded())
        return;
    dl_iterate_phdr(find_own_name, &name);
    if (name && *name)
        tt_module_open(name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void tt_module_set_recording(bool recording) {
    __atomic_store_n(&tt_module_recording, recording, __ATOMIC_RELAXED);
}

static const int *find_flag(const char *notes, size_t size, size_t alignment) {
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t value_at = (at + sizeof *note + note->n_namesz + alignment - 1) & -alignment;
        if (note->n_namesz == sizeof NOTE_NAME && note->n_type == 1 &&
            memcmp(note + 1, NOTE_NAME, sizeof NOTE_NAME) == 0)
            return (const int *)((uintptr_t)(notes + value_at) + *(const int32_t *)(notes + value_at));
        at = (value_at + note->n_descsz + alignment - 1) & -alignment;
    }
    return NULL;
}

bool tt_module_has_note(const void *bytes, size_t size) {
    static const struct {
        ElfW(Nhdr) header;
        char name[sizeof NOTE_NAME];
    } note = {{sizeof NOTE_NAME, sizeof(int32_t), 1}, NOTE_NAME};
    return memmem(bytes, size, &note, sizeof note.header + sizeof note.name);
}

struct census {
    struct tt_module_copies copies;
    int seen;
};

static int count_copy(struct dl_phdr_info *module, size_t size, void *context) {
    struct census *census = context;
    (void)size;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type != PT_NOTE)
            continue;
        const int *flag = find_flag((const char *)(module->dlpi_addr + segment->p_vaddr), segment->p_memsz,
                                    segment->p_align == 8 ? 8 : 4);
        if (!flag)
            continue;
        if (flag == &tt_module_recording) {
            census->copies.is_first = census->seen == 0;
            census->copies.recording_before = census->copies.recording;
        }
        census->seen++;
        census->copies.recording += __atomic_load_n(flag, __ATOMIC_RELAXED) != 0;
    }
    return 0;
}

struct tt_module_copies tt_module_find_copies(void) {
    struct census census = {.copies.is_first = true};
    dl_iterate_phdr(count_copy, &census);
    return census.copies;
}
