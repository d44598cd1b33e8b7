/* libdw's own look-ups walk a whole unit for each address, and find the unit by a table that clang leaves
 * out. So units, and then their functions, are listed here once. */
#ifdef TT_HAS_LIBDW
#include "symbols/scopes.h"

#include <dwarf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LINKS = 8 };

/* The linker gives code that it discarded the address 0. */
static void add_extents(tt_extents *extents, Dwarf_Die *entry, uint64_t what) {
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;)
        if (start && start < end)
            tt_extents_add(extents, start, end, what);
}

static void list_units(struct tt_binary *binary) {
    Dwarf *dwarf = dwfl_module_getdwarf(binary->module, &binary->debug_bias);
    Dwarf_Die whole, split;
    uint8_t type;
    binary->has_listed_units = true;
    for (Dwarf_CU *next = NULL;
         dwarf && dwarf_get_units(dwarf, next, &next, NULL, &type, &whole, &split) == 0;) {
        struct tt_unit *unit =
            type == DW_UT_compile || type == DW_UT_skeleton ? tt_array_push(&binary->units) : NULL;
        if (!unit)
            continue;
        unit->lines = whole;
        unit->scopes = type == DW_UT_skeleton && split.addr ? split : whole;
        add_extents(&binary->unit_extents, &whole, binary->units.count - 1);
    }
    tt_extents_sort(&binary->unit_extents);
}

static int add_function(Dwarf_Die *function, void *functions) {
    add_extents(functions, function, dwarf_dieoffset(function));
    return DWARF_CB_OK;
}

static bool find_function(struct tt_unit *unit, Dwarf_Addr address, Dwarf_Die *function) {
    if (!unit->has_listed_functions) {
        unit->has_listed_functions = true;
        dwarf_getfuncs(&unit->scopes, add_function, &unit->functions, 0);
        tt_extents_sort(&unit->functions);
    }
    const struct tt_extent *found = tt_extents_find(&unit->functions, address);
    return found && dwarf_offdie(dwarf_cu_getdwarf(unit->scopes.cu), found->what, function);
}

/* Moves to the next inlined call that holds the address, through any blocks around it. */
static bool enter_call(Dwarf_Die *scope, Dwarf_Addr address) {
    for (bool has_next = dwarf_child(scope, scope) == 0; has_next;) {
        int tag = dwarf_tag(scope);
        bool holds = (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
                     dwarf_haspc(scope, address) > 0;
        if (holds && tag == DW_TAG_inlined_subroutine)
            return true;
        has_next = (holds ? dwarf_child(scope, scope) : dwarf_siblingof(scope, scope)) == 0;
    }
    return false;
}

/* Entries lie in the order of a walk, so the child that leads to one is the last that starts by then. */
static bool descend_towards(Dwarf_Die *scope, Dwarf_Off target) {
    if (dwarf_child(scope, scope))
        return false;
    for (Dwarf_Die next; dwarf_siblingof(scope, &next) == 0 && dwarf_dieoffset(&next) <= target;)
        *scope = next;
    return dwarf_dieoffset(scope) < target;
}

/* gcc gives no linkage name to a C++ function that other units cannot call, such as a lambda. Free it. */
static char *qualify(Dwarf_Die declaration, const char *name) {
    Dwarf_Attribute link;
    Dwarf_Die scope;
    for (int links = 0; links < MOST_LINKS && (dwarf_attr(&declaration, DW_AT_abstract_origin, &link) ||
                                               dwarf_attr(&declaration, DW_AT_specification, &link));
         links++)
        if (!dwarf_formref_die(&link, &declaration))
            return NULL;
    char *text = NULL;
    size_t size;
    FILE *stream = dwarf_diecu(&declaration, &scope, NULL, NULL) ? open_memstream(&text, &size) : NULL;
    if (!stream)
        return NULL;
    while (descend_towards(&scope, dwarf_dieoffset(&declaration))) {
        const char *part = dwarf_diename(&scope);
        int tag = dwarf_tag(&scope);
        if (part || tag == DW_TAG_namespace)
            fprintf(stream, "%s::", part ? part : "(anonymous namespace)");
    }
    fputs(name, stream);
    fclose(stream);
    return text;
}

static const char *name_of(struct tt_binary *binary, int place, Dwarf_Die *function) {
    Dwarf_Attribute attribute;
    Dwarf_Die unit;
    if (dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute) ||
        dwarf_attr_integrate(function, DW_AT_MIPS_linkage_name, &attribute))
        return dwarf_formstring(&attribute);
    const char *name = dwarf_diename(function);
    int language = dwarf_diecu(function, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
    if (!name || language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11)
        return name;
    free(binary->texts[place]);
    binary->texts[place] = qualify(*function, name);
    return binary->texts[place] ? binary->texts[place] : name;
}

static void place(struct tt_named_frame *frame, const char *path, Dwarf_Word line) {
    frame->file = path && line ? basename(path) : "";
    frame->line = path ? (uint32_t)line : 0;
}

static void place_at_call(struct tt_named_frame *caller, struct tt_unit *unit, Dwarf_Die *call) {
    Dwarf_Attribute attribute;
    Dwarf_Word file, line = 0;
    Dwarf_Files *files;
    bool is_known = dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) == 0 &&
                    dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) == 0 &&
                    dwarf_getsrcfiles(&unit->lines, &files, NULL) == 0;
    place(caller, is_known ? dwarf_filesrc(files, file, NULL, NULL) : NULL, line);
}

int tt_scopes_at(struct tt_binary *binary, uint64_t address, struct tt_named_frame frames[TT_MOST_INLINED]) {
    if (!binary->has_listed_units)
        list_units(binary);
    address -= binary->debug_bias;
    const struct tt_extent *found = tt_extents_find(&binary->unit_extents, address);
    if (!found)
        return 0;
    struct tt_unit *unit = &binary->units.items[found->what];
    Dwarf_Die scope;
    bool has_function = find_function(unit, address, &scope);
    int count = 1;
    frames[0].name = has_function ? name_of(binary, 0, &scope) : NULL;
    while (has_function && enter_call(&scope, address)) {
        place_at_call(&frames[count - 1], unit, &scope);
        if (count == TT_MOST_INLINED)
            return count;
        frames[count].name = name_of(binary, count, &scope);
        count++;
    }
    Dwarf_Line *row = dwarf_getsrc_die(&unit->lines, address);
    int line = 0;
    const char *path = row && dwarf_lineno(row, &line) == 0 ? dwarf_linesrc(row, NULL, NULL) : NULL;
    place(&frames[count - 1], path, line);
    return count;
}

#endif
