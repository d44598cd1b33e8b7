#include "live/elf_core.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

/* glibc 2.17 lacks it. */
#ifndef NT_FILE
#define NT_FILE 0x46494c45
#endif

enum {
    MOST_NOTE_BYTES = 64 << 20,
    PID_IN_PRPSINFO = 24, /* on every 64-bit CPU that the library runs on */
};

struct reading {
    struct tt_memory *memory;
    struct tt_core_facts *facts;
    uint64_t file_size;
    char *files; /* the value of the NT_FILE note, or NULL */
    size_t files_size;
    uint64_t note_bytes_left; /* notes that overlap could otherwise be read without end */
};

bool tt_elf_is_core(const void *head, size_t size) {
    Elf64_Ehdr header;
    if (size < sizeof header)
        return false;
    memcpy(&header, head, sizeof header);
    return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type == ET_CORE;
}

static bool read_at(const struct reading *reading, uint64_t offset, void *bytes, size_t size) {
    return offset <= reading->file_size &&
           pread(reading->memory->fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

/* How much of a segment the file has. */
static uint64_t present_size(const struct reading *reading, const Elf64_Phdr *segment) {
    uint64_t room = segment->p_offset < reading->file_size ? reading->file_size - segment->p_offset : 0;
    reading->facts->is_cut |= segment->p_filesz > room;
    return segment->p_filesz < room ? segment->p_filesz : room;
}

static int add_region(struct reading *reading, const Elf64_Phdr *segment) {
    uint64_t size = present_size(reading, segment);
    if (segment->p_vaddr + segment->p_memsz <= segment->p_vaddr)
        return 0;
    struct tt_region *region = tt_array_push(&reading->memory->regions);
    if (!region)
        return -ENOMEM;
    *region = (struct tt_region){.start = segment->p_vaddr,
                                 .end = segment->p_vaddr + segment->p_memsz,
                                 .offset = segment->p_offset,
                                 .size = size < segment->p_memsz ? size : segment->p_memsz,
                                 .kind = segment->p_flags & PF_W ? TT_REGION_PRIVATE : TT_REGION_MODULE};
    return 0;
}

static uint64_t padded(uint32_t size) {
    return ((uint64_t)size + 3) & ~UINT64_C(3);
}

static int read_notes(struct reading *reading, const Elf64_Phdr *segment) {
    uint64_t size = present_size(reading, segment), at = segment->p_offset;
    size = size < reading->note_bytes_left ? size : reading->note_bytes_left;
    reading->note_bytes_left -= size;
    uint64_t end = at + size;
    for (Elf64_Nhdr note; at < end && read_at(reading, at, &note, sizeof note);) {
        uint64_t value = at + sizeof note + padded(note.n_namesz);
        at = value + padded(note.n_descsz);
        if (at > end || note.n_namesz != sizeof "CORE")
            continue;
        if (note.n_type == NT_PRPSINFO && note.n_descsz >= PID_IN_PRPSINFO + sizeof reading->facts->pid)
            read_at(reading, value + PID_IN_PRPSINFO, &reading->facts->pid, sizeof reading->facts->pid);
        if (note.n_type != NT_FILE || reading->files)
            continue;
        if (!(reading->files = calloc(1, (size_t)note.n_descsz + 1)))
            return tt_error_no_memory();
        reading->files_size = read_at(reading, value, reading->files, note.n_descsz) ? note.n_descsz : 0;
    }
    return 0;
}

/* A count that does not fit the header is in the first section's header, at the end of the file. If that has
 * been cut off, the table still ends where the first segment's bytes begin. */
static uint64_t count_segments(const struct reading *reading, const Elf64_Ehdr *header) {
    Elf64_Shdr section;
    Elf64_Phdr first;
    if (header->e_phnum != PN_XNUM)
        return header->e_phnum;
    if (read_at(reading, header->e_shoff, &section, sizeof section))
        return section.sh_info;
    bool has_first =
        read_at(reading, header->e_phoff, &first, sizeof first) && first.p_offset > header->e_phoff;
    return has_first ? (first.p_offset - header->e_phoff) / sizeof first : 0;
}

static int read_segments(struct reading *reading, const Elf64_Ehdr *header) {
    int status = 0;
    for (uint64_t i = 0, count = count_segments(reading, header); !status && i < count; i++) {
        Elf64_Phdr segment;
        if (!read_at(reading, header->e_phoff + i * sizeof segment, &segment, sizeof segment)) {
            reading->facts->is_cut = true;
            break;
        }
        if (segment.p_type == PT_LOAD)
            status = add_region(reading, &segment);
        else if (segment.p_type == PT_NOTE)
            status = read_notes(reading, &segment);
    }
    return status;
}

static int compare_regions(const void *left, const void *right) {
    uint64_t a = ((const struct tt_region *)left)->start, b = ((const struct tt_region *)right)->start;
    return (a > b) - (a < b);
}

/* Also keeps the regions from adding up to more than the file, as they would if they shared its bytes. */
static void sort_regions(const struct reading *reading) {
    struct tt_memory *memory = reading->memory;
    uint64_t left = reading->file_size;
    if (memory->regions.count)
        qsort(memory->regions.items, memory->regions.count, sizeof *memory->regions.items, compare_regions);
    for (size_t i = 0; i < memory->regions.count; i++) {
        struct tt_region *region = &memory->regions.items[i];
        region->size = region->size < left ? region->size : left;
        left -= region->size;
    }
}

/* NT_FILE has a count and a page size; then each mapping's start, end and offset; then each one's path. gcore
 * has no segment for a mapping that it leaves out, so each file's start becomes a region here. */
static int add_files(const struct reading *reading) {
    struct {
        uint64_t start, end, offset;
    } mapping;
    const size_t table = 2 * sizeof(uint64_t);
    uint64_t count = 0;
    if (reading->files_size >= table)
        memcpy(&count, reading->files, sizeof count);
    if (!count || count > (reading->files_size - table) / sizeof mapping)
        return 0;
    struct tt_memory *memory = reading->memory;
    if (!tt_array_reserve(&memory->regions, memory->regions.count + count))
        return -ENOMEM;
    const struct tt_memory segments = *memory;
    const char *path = reading->files + table + count * sizeof mapping,
               *end = reading->files + reading->files_size;
    for (uint64_t i = 0; i < count && path < end; i++, path += strlen(path) + 1) {
        memcpy(&mapping, reading->files + table + i * sizeof mapping, sizeof mapping);
        struct tt_region *region = tt_memory_region(&segments, mapping.start);
        if (mapping.offset || mapping.end <= mapping.start || (region && (region->size || region->path)))
            continue;
        region = region ? region : &memory->regions.items[memory->regions.count++];
        *region =
            (struct tt_region){mapping.start, mapping.end, .kind = TT_REGION_SHARED, .path = strdup(path)};
        if (!region->path)
            return tt_error_no_memory();
    }
    return 0;
}

int tt_elf_core_list_regions(struct tt_memory *memory, struct tt_core_facts *facts, const char *name) {
    struct stat file;
    if (fstat(memory->fd, &file))
        return tt_error(errno, "cannot read %s: %s", name, tt_error_text(errno));
    struct reading reading = {memory, facts, file.st_size, .note_bytes_left = MOST_NOTE_BYTES};
    Elf64_Ehdr header;
    if (!read_at(&reading, 0, &header, sizeof header) || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_ident[EI_DATA] != ELFDATA2LSB || header.e_phentsize != sizeof(Elf64_Phdr))
        return tt_error(EINVAL, "%s: not the core dump of a 64-bit little-endian process", name);
    int status = read_segments(&reading, &header);
    sort_regions(&reading);
    status = status ? status : add_files(&reading);
    sort_regions(&reading);
    free(reading.files);
    return status;
}
