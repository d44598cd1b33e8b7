#include "base/module.h"

#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/peer.h"

/* A static program has none. */
extern ElfW(Dyn) _DYNAMIC[] __attribute__((weak)); // NOLINT(readability-redundant-declaration)

/* What glibc's loader tells debuggers. */
extern struct r_debug _r_debug __attribute__((weak)); // NOLINT: the loader's name

/* From glibc 2.32. */
extern char __libc_single_threaded __attribute__((weak)); // NOLINT: libc's name

__attribute__((used, visibility("hidden"))) int tt_module_recording;

static bool has_forked_among_threads, may_be_locked_out;
static int earlier_copies; /* as of our own loading */

/* Other releases read this note too: its value is the distance from itself to tt_module_recording. */
#define NOTE_NAME "TimeTrace"
__asm__(".pushsection .note.timetrace,\"a\",%note\n"
        ".balign 4\n"
        ".long 10, 4, 1\n"
        ".asciz \"" NOTE_NAME "\"\n"
        ".balign 4\n"
        ".long tt_module_recording - .\n"
        ".popsection");

static bool holds(const struct dl_phdr_info *module, const void *address) {
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

static int find_own_name(struct dl_phdr_info *module, size_t size, void *name) {
    (void)size;
    if (!holds(module, &tt_module_recording))
        return 0;
    *(const char **)name = module->dlpi_name;
    return 1;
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

/* Of the last writable segment: where there are two, the first is only for what becomes read-only. */
static struct tt_module_data data_of(const ElfW(Phdr) * segments, size_t count, uintptr_t bias) {
    struct tt_module_data data = {0};
    for (size_t i = 0; i < count; i++)
        if (segments[i].p_type == PT_LOAD && segments[i].p_flags & PF_W)
            data = (struct tt_module_data){bias + segments[i].p_vaddr,
                                           bias + segments[i].p_vaddr + segments[i].p_memsz};
    return data;
}

/* `anchor` is where the first segment of this type is in memory. */
static struct tt_module_data data_from(const ElfW(Phdr) * segments, size_t count, uint32_t type,
                                       const void *anchor) {
    for (size_t i = 0; i < count; i++)
        if (segments[i].p_type == type)
            return data_of(segments, count, (uintptr_t)anchor - segments[i].p_vaddr);
    return (struct tt_module_data){0};
}

void tt_module_find_lasting_data(struct tt_module_data lasting[2]) {
    extern const ElfW(Ehdr) __ehdr_start
        __attribute__((weak, visibility("hidden"))); // NOLINT: the linker's name
    const ElfW(Ehdr) *own = &__ehdr_start;
    const ElfW(Phdr) *program = (const ElfW(Phdr) *)getauxval(AT_PHDR);
    lasting[0] = data_from(program, getauxval(AT_PHNUM), PT_PHDR, program);
    lasting[1] =
        own ? data_from((const ElfW(Phdr) *)((uintptr_t)own + own->e_phoff), own->e_phnum, PT_LOAD, own)
            : lasting[0];
}

static int visit_module(struct dl_phdr_info *module, size_t size, void *context) {
    void (**visit)(struct tt_module_data data) = context;
    (void)size;
    for (int i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_LOAD && module->dlpi_phdr[i].p_flags & PF_W)
            (*visit)(data_of(&module->dlpi_phdr[i], 1, module->dlpi_addr));
    return 0;
}

void tt_module_before_fork(void) {
    if (&__libc_single_threaded && !__libc_single_threaded)
        __atomic_store_n(&has_forked_among_threads, true, __ATOMIC_RELAXED);
}

/* The first call is for a fork without handlers. */
void tt_module_after_fork(void) {
    tt_module_before_fork();
    may_be_locked_out = __atomic_load_n(&has_forked_among_threads, __ATOMIC_RELAXED);
    tt_module_set_recording(false);
}

bool tt_module_may_be_locked_out(void) {
    return may_be_locked_out;
}

/* glibc unmaps a module only under the lock that dl_iterate_phdr() holds, and musl never does. */
bool tt_module_visit_data(void (*visit)(struct tt_module_data data)) {
    if (&_r_debug && _r_debug.r_state != RT_CONSISTENT)
        return false;
    dl_iterate_phdr(visit_module, &visit);
    return true;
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
    int seen, seen_before;
};

static int count_copy(struct dl_phdr_info *module, size_t size, void *context) {
    struct census *census = context;
    (void)size;
    /* The copy in the hooks of `run --waits` writes no output. */
    if (tt_peer_address() && holds(module, tt_peer_address()))
        return 0;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type != PT_NOTE)
            continue;
        const int *flag = find_flag((const char *)(module->dlpi_addr + segment->p_vaddr), segment->p_memsz,
                                    segment->p_align == 8 ? 8 : 4);
        if (!flag)
            continue;
        if (flag == &tt_module_recording) {
            census->seen_before = census->seen;
            census->copies.is_first = census->seen == 0;
            census->copies.recording_before = census->copies.recording;
        }
        census->seen++;
        census->copies.recording += __atomic_load_n(flag, __ATOMIC_RELAXED) != 0;
    }
    return 0;
}

__attribute__((constructor(101))) static void count_earlier_copies(void) {
    struct census census = {0};
    dl_iterate_phdr(count_copy, &census);
    earlier_copies = census.seen_before;
}

struct tt_module_copies tt_module_find_copies(void) {
    if (may_be_locked_out)
        return (struct tt_module_copies){!earlier_copies, earlier_copies, earlier_copies};
    struct census census = {.copies.is_first = true};
    dl_iterate_phdr(count_copy, &census);
    return census.copies;
}
