#ifdef TT_HAS_LIBDW
#include <dwarf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/scopes.h"
#include "symbols/spelling.h"

/* Of the names of one address, people know the public one, with the fewest underscores before it. */
static uint64_t rank(const char *name, const GElf_Sym *symbol) {
    uint64_t plainness = 3 - (strspn(name, "_") < 3 ? strspn(name, "_") : 3), length = strnlen(name, 255);
    bool is_public = GELF_ST_BIND(symbol->st_info) != STB_LOCAL;
    return (uint64_t)(symbol->st_size > 0) << 11 | is_public << 10 | plainness << 8 | (255 - length);
}

/* libdw's own look-up reads every symbol each time. */
static void list_symbols(struct tt_binary *binary) {
    binary->has_listed_symbols = true;
    for (int i = 1, count = dwfl_module_getsymtab(binary->module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(binary->module, i, &symbol, &address, &section, NULL, NULL);
        if (!name || !*name || section == SHN_UNDEF)
            continue;
        int type = GELF_ST_TYPE(symbol.st_info);
        if (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT)
            tt_extents_add(type == STT_OBJECT ? &binary->data_symbols : &binary->code_symbols, address,
                           address + symbol.st_size, rank(name, &symbol) << 32 | (uint32_t)i);
    }
    tt_extents_sort(&binary->code_symbols);
    tt_extents_sort(&binary->data_symbols);
}

static const char *name_of(struct tt_binary *binary, const struct tt_extent *extent) {
    GElf_Sym symbol;
    GElf_Addr address;
    return dwfl_module_getsym_info(binary->module, (int)(uint32_t)extent->what, &symbol, &address, NULL, NULL,
                                   NULL);
}

/* The index of the unwind tables, as every linker writes it. libdw does not say where a function starts. */
struct unwind_index {
    uint8_t version, table_encoding, count_encoding, entry_encoding;
    int32_t table;
    uint32_t count;
    struct {
        int32_t start, description; /* from the index's own address */
    } entries[];
};

static const struct unwind_index *find_unwind_index(Elf *elf, uint64_t *address) {
    GElf_Phdr segment;
    size_t file_size;
    const char *file = elf_rawfile(elf, &file_size);
    for (int i = 0; file && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_GNU_EH_FRAME || segment.p_offset > file_size || segment.p_offset % 4 ||
            file_size - segment.p_offset < sizeof(struct unwind_index))
            continue;
        const struct unwind_index *index = (const struct unwind_index *)(file + segment.p_offset);
        *address = segment.p_vaddr;
        if (index->version == 1 && (index->table_encoding & 7) == DW_EH_PE_udata4 &&
            index->count_encoding == DW_EH_PE_udata4 &&
            index->entry_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4) &&
            index->count <= (file_size - segment.p_offset - sizeof *index) / sizeof *index->entries)
            return index;
    }
    return NULL;
}

/* Gives the address itself if the unwind tables do not cover it. */
static uint64_t start_of_function(struct tt_binary *binary, uint64_t address) {
    uint64_t base;
    Dwarf_Addr bias;
    Dwarf_Frame *frame;
    const struct unwind_index *index = find_unwind_index(binary->elf, &base);
    if (!index || dwarf_cfi_addrframe(dwfl_module_eh_cfi(binary->module, &bias), address, &frame))
        return address;
    free(frame);
    size_t low = 0;
    for (size_t high = index->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (base + index->entries[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? base + index->entries[low - 1].start : address;
}

/* In a stripped file the symbol before an address is often another function's. */
static const char *symbol_at(struct tt_binary *binary, uint64_t address) {
    if (!binary->has_listed_symbols)
        list_symbols(binary);
    const struct tt_extent *before = tt_extents_before(&binary->code_symbols, address);
    bool holds = before && (address < before->end || before->start == start_of_function(binary, address));
    return holds ? name_of(binary, before) : NULL;
}

static const char *keep_text(struct tt_binary *binary, int place, char *text) {
    free(binary->texts[place]);
    binary->texts[place] = text;
    return text && *text ? text : TT_UNKNOWN_FUNCTION;
}

static char *with_offset(const char *name, uint64_t offset) {
    char *text;
    return asprintf(&text, "%s+0x%" PRIx64, name, offset) < 0 ? NULL : text;
}

int tt_binary_name_code(struct tt_binary *binary, uint64_t address, const struct tt_named_frame **result) {
    struct tt_named_frame *frames = binary->frames;
    bool is_readable = !tt_binary_has_changed(binary);
    *result = frames;
    frames[0] = (struct tt_named_frame){.file = ""};
    /* The system's debug information takes a tenth of a second to unpack, for lines that are not the user's.
     */
    int count = is_readable && !binary->is_system ? tt_scopes_at(binary, address, frames) : 0;
    count = count ? count : 1;
    const char *symbol = is_readable ? symbol_at(binary, address) : NULL;
    frames[0].name = symbol ? symbol : frames[0].name;
    for (int i = 0; i < count; i++) {
        struct tt_named_frame *frame = &frames[i];
        char *name = frame->name ? tt_spelling_of(frame->name)
                                 : with_offset(binary->name,
                                               is_readable ? start_of_function(binary, address) : address);
        frame->name = keep_text(binary, i, name);
        frame->module = binary->name;
        frame->is_system = binary->is_system || tt_spelling_is_system_function(frame->name);
    }
    return count;
}

const char *tt_binary_name_data(struct tt_binary *binary, uint64_t address) {
    if (tt_binary_has_changed(binary))
        return NULL;
    if (!binary->has_listed_symbols)
        list_symbols(binary);
    const struct tt_extent *found = tt_extents_find(&binary->data_symbols, address);
    if (!found)
        return NULL;
    const char *name = keep_text(binary, 0, tt_spelling_of(name_of(binary, found)));
    return address == found->start ? name : keep_text(binary, 1, with_offset(name, address - found->start));
}

#endif
