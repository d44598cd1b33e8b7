#include "ttrace/selections.h"

#include <errno.h>
#include <string.h>
#include <time.h>

#include "read/source.h"

/* A trace has room for only so many notes, and those of losses come later. */
enum { NOTES_TO_FILL = 64 };

int tt_selections_read(struct tt_trace *trace, struct tt_process *process, const struct tt_record *record) {
    struct tt_selection_record selection;
    if (record->count * sizeof *record->words <= sizeof selection)
        return 0;
    memcpy(&selection, record->words, sizeof selection);
    const char *text = (const char *)record->words + sizeof selection;
    const char *patterns =
        tt_trace_string(trace, text, strnlen(text, record->count * sizeof *record->words - sizeof selection));
    if (!patterns)
        return -ENOMEM;
    if (!process->site_patterns || (int64_t)(selection.ticks - process->site_patterns_ticks) >= 0) {
        process->site_patterns = patterns;
        process->site_patterns_ticks = selection.ticks;
        process->site_patterns_wall_ns = selection.wall_ns;
    }
    if (trace->notes.count >= NOTES_TO_FILL)
        return tt_trace_note(trace, TT_NOTE_INFO, "call sites were switched more often than is noted here");
    time_t seconds = selection.wall_ns / 1000000000;
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    return tt_trace_note(
        trace, TT_NOTE_INFO, "at %04d-%02d-%02d %02d:%02d:%02d.%06d UTC, call sites were switched to %s",
        parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec,
        (int)(selection.wall_ns % 1000000000 / 1000), *patterns ? patterns : "+*");
}

bool tt_site_is_in_program(const struct tt_site *site) {
    return strcmp(site->format, TT_UNDESCRIBED_SITE) != 0 && !site->is_unshown && !site->is_turn &&
           (site->kind == TT_EVENT_POINT || site->kind == TT_EVENT_VALUE || site->kind == TT_EVENT_BEGIN ||
            site->kind == TT_EVENT_REQUEST_BEGIN);
}

bool tt_pattern_matches_site(struct tt_pattern pattern, const struct tt_site *site) {
    return tt_pattern_matches(pattern, &(struct tt_site_names){site->is_function ? site->name : site->format,
                                                               site->file, site->line});
}

const char *tt_pattern_fault(struct tt_pattern pattern, const struct tt_trace *trace) {
    const char *fault = "matches no call site that has been reached";
    for (size_t i = 0; i < trace->sites.count; i++) {
        const struct tt_site *site = trace->sites.items[i];
        if (!tt_site_is_in_program(site) || !tt_pattern_matches_site(pattern, site))
            continue;
        if (!site->is_function)
            return NULL;
        fault = "matches only traced functions, which cannot be switched";
    }
    return fault;
}

int tt_selections_note_unmatched(struct tt_trace *trace, const struct tt_process *process) {
    const char *list = process->site_patterns ? process->site_patterns : "";
    int status = 0;
    if (*list && trace->notes.count >= NOTES_TO_FILL)
        status = tt_trace_note(trace, TT_NOTE_INFO, "call sites were last switched to %s", list);
    for (struct tt_pattern pattern; !status && tt_patterns_next(&list, &pattern);) {
        int length = (int)(pattern.end - pattern.text);
        const char *fault = length == 1 && *pattern.text == '*' ? NULL : tt_pattern_fault(pattern, trace);
        if (fault)
            status =
                tt_trace_note(trace, TT_NOTE_INFO, "the pattern \"%.*s\" %s", length, pattern.text, fault);
    }
    return status;
}
