#ifdef TT_HAS_LIBDW
#include "symbols/debug_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/array.h"

static bool has_checksum(int fd, GElf_Word wanted) {
    unsigned char bytes[1 << 14];
    uLong sum = 0;
    ssize_t got;
    for (off_t at = 0; (got = pread(fd, bytes, sizeof bytes, at)) > 0; at += got)
        sum = crc32(sum, bytes, (uInt)got);
    return sum == wanted;
}

static bool belongs_to(Dwfl_Module *module, int fd, GElf_Word checksum) {
    const unsigned char *wanted;
    GElf_Addr unused;
    int size = dwfl_module_build_id(module, &wanted, &unused);
    if (size <= 0)
        return has_checksum(fd, checksum);
    const void *found;
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    bool is_same = elf && dwelf_elf_gnu_build_id(elf, &found) == size && memcmp(found, wanted, size) == 0;
    elf_end(elf);
    return is_same;
}

/* In the places where gdb looks. */
static int follow_link(Dwfl_Module *module, const char *file, const char *link, GElf_Word checksum,
                       char **found) {
    static const struct {
        const char *before, *after;
    } places[] = {{"", ""}, {"", ".debug/"}, {"/usr/lib/debug", ""}};
    int folder_length = (int)(basename(file) - file);
    for (size_t i = 0; i < TT_COUNT(places); i++) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s%.*s%s%s", places[i].before, folder_length, file, places[i].after,
                 link);
        int fd = strcmp(path, file) == 0 ? -1 : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (fd >= 0 && belongs_to(module, fd, checksum)) {
            *found = strdup(path);
            return fd;
        }
        if (fd >= 0)
            close(fd);
    }
    return -1;
}

/* It is also asked for the file that several debug files share, which has no checksum. libdw finds that one
 * by itself if we do not. */
static int find_debug_file(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr base,
                           const char *file, const char *link, GElf_Word checksum, char **found) {
    int fd = dwfl_build_id_find_debuginfo(module, context, name, base, file, link, checksum, found);
    return fd < 0 && file && link && checksum ? follow_link(module, file, link, checksum, found) : fd;
}

const Dwfl_Callbacks tt_debug_file_callbacks = {.find_debuginfo = find_debug_file,
                                                .section_address = dwfl_offline_section_address};

#endif
