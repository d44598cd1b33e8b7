#ifdef TT_HAS_LIBDW
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "symbols/debug_file.h"
#include "symbols/opened.h"
#include "symbols/spelling.h"

const char *tt_binary_unsupported(void) {
    return NULL;
}

/* Every process of our word size has the one that we have. Its section headers come last. */
static int open_vdso(void) {
    const Elf64_Ehdr *image =
        (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR); // NOLINT(performance-no-int-to-ptr)
    int fd = image ? memfd_create("vdso", MFD_CLOEXEC) : -1;
    if (fd >= 0)
        tt_file_write_all(fd, image, image->e_shoff + (size_t)image->e_shnum * image->e_shentsize);
    return fd;
}

static int list_segments(struct tt_binary *binary) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
            !tt_extents_add(&binary->segments, segment.p_offset, segment.p_offset + segment.p_filesz,
                            segment.p_vaddr))
            return -ENOMEM;
    tt_extents_sort(&binary->segments);
    return 0;
}

static int load(struct tt_binary *binary, const char *source) {
    const char *path = binary->path;
    binary->fd = strcmp(path, "[vdso]") == 0 ? open_vdso() : open(source, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (binary->fd < 0 || fstat(binary->fd, &binary->when_opened))
        return tt_error(errno, "cannot read %s: %s", path, tt_error_text(errno));
    if (!S_ISREG(binary->when_opened.st_mode))
        return tt_error(ENOEXEC, "cannot read %s: it is not a file", path);
    /* libdw takes this descriptor if it succeeds. With a base of 0, addresses stay the file's own. */
    int fd = fcntl(binary->fd, F_DUPFD_CLOEXEC, 0);
    if (fd < 0)
        return tt_error(errno, "cannot read %s: %s", path, tt_error_text(errno));
    binary->session = dwfl_begin(&tt_debug_file_callbacks);
    binary->module =
        binary->session ? dwfl_report_elf(binary->session, binary->name, path, fd, 0, true) : NULL;
    if (!binary->module)
        close(fd);
    GElf_Addr bias;
    if (!binary->module || dwfl_report_end(binary->session, NULL, NULL) ||
        !(binary->elf = dwfl_module_getelf(binary->module, &bias)))
        return tt_error(ENOEXEC, "cannot read %s: %s", path, dwfl_errmsg(-1));
    return list_segments(binary);
}

static bool has_build_id(const struct tt_binary *binary, const void *wanted, size_t size) {
    const void *found;
    return dwelf_elf_gnu_build_id(binary->elf, &found) == (ssize_t)size && memcmp(found, wanted, size) == 0;
}

int tt_binary_open_from(struct tt_binary **opened, const char *source, const char *path, const void *build_id,
                        size_t build_id_size) {
    struct tt_binary *binary = calloc(1, sizeof *binary);
    if (!binary || !(binary->path = strdup(path))) {
        free(binary);
        return tt_error_no_memory();
    }
    binary->name = basename(binary->path);
    binary->is_system = tt_spelling_is_system_module(binary->name);
    int status = load(binary, source);
    if (!status && build_id_size && !has_build_id(binary, build_id, build_id_size))
        status = tt_error(ESTALE, "%s is no longer the file that ran", path);
    if (status)
        tt_binary_close(binary);
    else
        *opened = binary;
    return status;
}

void tt_binary_close(struct tt_binary *binary) {
    if (!binary)
        return;
    for (size_t i = 0; i < binary->units.count; i++)
        free(binary->units.items[i].functions.items);
    for (size_t i = 0; i < binary->rules.count; i++)
        free(binary->rules.items[i]);
    for (size_t i = 0; i < TT_MOST_INLINED; i++)
        free(binary->texts[i]);
    free(binary->segments.items);
    free(binary->code_symbols.items);
    free(binary->data_symbols.items);
    free(binary->unit_extents.items);
    free(binary->units.items);
    free(binary->rules.items);
    tt_map_free(&binary->rule_places);
    dwfl_end(binary->session);
    if (binary->fd >= 0)
        close(binary->fd);
    free(binary->path);
    free(binary);
}

/* libdw has it mapped, so reading on would give wrong names, or SIGBUS. */
bool tt_binary_has_changed(struct tt_binary *binary) {
    const struct stat *then = &binary->when_opened;
    struct stat now;
    if (!binary->has_changed)
        binary->has_changed = fstat(binary->fd, &now) || now.st_size != then->st_size ||
                              now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
                              now.st_mtim.tv_nsec != then->st_mtim.tv_nsec;
    return binary->has_changed;
}

bool tt_binary_address_at(const struct tt_binary *binary, uint64_t offset, uint64_t *address) {
    const struct tt_extent *segment = tt_extents_find(&binary->segments, offset);
    if (segment)
        *address = segment->what + (offset - segment->start);
    return segment;
}

#endif
