/* Recording and printing. They share a file so that a module that has one has the other. */
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

/* First, since make does not see what a system header includes. */
#include "timetrace/detail/record.h"

#include "PerfUtils/timetrace_wrapper.h"
#include "base/compat.h"
#include "format/conversion.h"
#include "record/sites.h"
#include "timetrace.h"
#include "write/plain.h"

enum { MOST_ARGUMENTS = 4, FIRST_SLOTS = 512 };

/* A ring that grew between two events would show as a false gap, which a plain trace cannot mark. */
enum { DEFAULT_RING_BLOCKS = 64 };

static struct {
    struct TimeTraceDetail_formats table;
    struct TimeTraceDetail_entry free_entry;
} no_formats;

#define SITE(site_kind) \
    { .formats = &no_formats.table, .file = "", .kind = (site_kind), .readyBlocks = DEFAULT_RING_BLOCKS }
#define SITES(kind) \
    { SITE(kind), SITE(kind), SITE(kind), SITE(kind), SITE(kind) }
struct TimeTraceDetail_site tt_perfutils_sites[2][5] = {SITES(TIMETRACE_POINT_), SITES(TIMETRACE_STAMPED_)};

TIMETRACE_API bool tt_perfutils_keeps_old;
bool tt_perfutils_keeps_old;

/* A path that is cut to fit is still too long to open. */
static char output_path[PATH_MAX + 1];
static bool has_output_path;

/* The arguments that the format reads, up to the most that an event has. */
static int count_arguments(const char *format) {
    int count = 0;
    for (const char *next = format; next && count < MOST_ARGUMENTS && (next = strchr(next, '%'));) {
        struct tt_conversion conversion;
        next = tt_conversion_parse(next, next + strlen(next), &conversion);
        count += tt_conversion_arguments(&conversion);
    }
    return count < MOST_ARGUMENTS ? count : MOST_ARGUMENTS;
}

/* A plain trace cannot mark the recorder's own time, so a table that grew or faulted would show as a false
 * gap. These are made ready before the first stamp, and are enough for most programs. */
static void prepare_tables(void) {
    static bool has_begun;
    static struct {
        struct TimeTraceDetail_formats table;
        struct TimeTraceDetail_entry entries[FIRST_SLOTS + TT_OVERFLOW_SLOTS + 1];
    } tables[MOST_ARGUMENTS + 1];
    if (__atomic_load_n(&has_begun, __ATOMIC_RELAXED) ||
        __atomic_exchange_n(&has_begun, true, __ATOMIC_RELAXED))
        return;
    tt_write_zeros(tables, sizeof tables);
    for (int i = 0; i <= MOST_ARGUMENTS; i++) {
        struct TimeTraceDetail_formats *none = &no_formats.table;
        tables[i].table.mask = (FIRST_SLOTS - 1) * sizeof *tables[i].entries;
        __atomic_compare_exchange_n(&tt_perfutils_sites[0][i].formats, &none, &tables[i].table, false,
                                    __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    }
}

/* A format that reads more arguments than it was given is recorded with zeros for them. It never enters the
 * cache of the site that it came from, so it comes here every time. */
void tt_perfutils_record_slowly(const char *format, uint32_t a, uint32_t b, uint32_t c, uint32_t d,
                                struct TimeTraceDetail_site *site, uint64_t stamp) {
    struct TimeTraceDetail_site *by_count = tt_perfutils_sites[site->kind == TIMETRACE_STAMPED_];
    const struct TimeTraceDetail_entry *known = tt_site_find_entry(site, format);
    int count = (int)(site - by_count),
        needed = known && __atomic_load_n(&known->number, __ATOMIC_RELAXED) ? 0 : count_arguments(format);
    count = needed > count ? needed : count;
    if (site->kind != TIMETRACE_STAMPED_)
        prepare_tables();
    TimeTraceDetail_record_v1(&by_count[count], format, tt_perfutils_types(count), (uint32_t[]){a, b, c, d},
                              stamp);
}

void(timetrace_record)(const char *format, ...) {
    uint32_t values[MOST_ARGUMENTS] = {0};
    va_list arguments;
    va_start(arguments, format);
    for (int i = 0, count = count_arguments(format); i < count; i++)
        values[i] = va_arg(arguments, uint32_t);
    va_end(arguments);
    timetrace_record(format, values[0], values[1], values[2], values[3]);
}

/* Whether it lies in a read-only segment of the program, as a literal does. */
static bool is_constant(const char *format) {
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)getauxval(AT_PHDR);
    uintptr_t address = (uintptr_t)format;
    for (size_t i = 0, count = getauxval(AT_PHNUM); i < count; i++) {
        const ElfW(Phdr) *segment = &segments[i];
        if (segment->p_type == PT_PHDR) /* it comes before those that are loaded */
            address -= (uintptr_t)segments - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_memsz)
            return !(segment->p_flags & PF_W);
    }
    return false;
}

static void forget_formats(struct TimeTraceDetail_site *site) {
    struct TimeTraceDetail_formats *table = __atomic_load_n(&site->formats, __ATOMIC_ACQUIRE);
    struct TimeTraceDetail_entry *entries = (struct TimeTraceDetail_entry *)(table + 1);
    for (size_t i = 0; table->mask && i <= table->mask / sizeof *entries + TT_OVERFLOW_SLOTS; i++) {
        const char *format = __atomic_load_n(&entries[i].format, __ATOMIC_RELAXED);
        if (!format || is_constant(format))
            continue;
        __atomic_store_n(&entries[i].number, 0, __ATOMIC_RELAXED);
        __atomic_store_n(&entries[i].tag, 0, __ATOMIC_RELAXED);
    }
}

/* After a reset PerfUtils' users may free their formats, and other text may take those addresses. */
void tt_perfutils_reset(void) {
    for (int i = 0; i <= MOST_ARGUMENTS; i++) {
        forget_formats(&tt_perfutils_sites[0][i]);
        forget_formats(&tt_perfutils_sites[1][i]);
    }
    TimeTrace_reset();
}

static int write_trace(FILE *stream, const void *events, size_t count) {
    double rate = tt_perfutils_rate(0);
    int status = events ? TimeTraceDetail_printEvents_v1(stream, rate, events, count)
                        : TimeTraceDetail_printPlain_v1(stream, rate, tt_perfutils_keeps_old);
    if (status == TT_PLAIN_EMPTY)
        fputs("No time trace events to print", stream);
    return status;
}

void tt_perfutils_print(const void *events, size_t count) {
    const char *path = has_output_path ? output_path : NULL;
    FILE *stream = tt_perfutils_open(path, "ae");
    if (!stream)
        return;
    if (write_trace(stream, events, count) >= 0)
        tt_perfutils_close(stream, path);
    else
        tt_perfutils_abandon(stream, path, TimeTrace_errorMessage());
}

char *tt_perfutils_text(const void *events, size_t count) {
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    int status = stream ? write_trace(stream, events, count) : -ENOMEM;
    if ((stream && fclose(stream)) || status < 0 || !text) {
        tt_perfutils_warn("cannot make the trace's text: out of memory");
        free(text);
        return NULL;
    }
    if (status != TT_PLAIN_EMPTY) {
        /* The last newline goes, and the headers' is doubled. */
        char *headers_end = strchr(strchr(text, '\n') + 1, '\n');
        memmove(headers_end + 1, headers_end, text + size - 1 - headers_end);
    }
    return text;
}

void tt_perfutils_set_output(const char *path) {
    has_output_path = path != NULL;
    snprintf(output_path, sizeof output_path, "%s", path ? path : "");
}

void timetrace_print(void) {
    tt_perfutils_print(NULL, 0);
}

void timetrace_set_output_filename(const char *path) {
    tt_perfutils_set_output(path);
}

void timetrace_set_keepoldevents(bool keep) {
    tt_perfutils_keeps_old = keep;
}
