#include "report/sites_table.h"

#include <stdio.h>

#include "base/number.h"
#include "base/warn.h"
#include "ttrace/selections.h"

static bool is_among(const char *patterns, const struct tt_site *site) {
    for (struct tt_pattern pattern; tt_patterns_next(&patterns, &pattern);)
        if (tt_pattern_matches_site(pattern, site))
            return true;
    return false;
}

/* "mixed" where the processes of a trace differ. */
static const char *state_of(const struct tt_site *site, const struct tt_trace *trace, const char *pending) {
    struct tt_site_names names = {site->format, site->file, site->line};
    if (site->is_function)
        return site->is_muted ? "muted" : "on";
    if (pending)
        return tt_patterns_allow(pending, &names) ? "on" : "off";
    size_t off = 0, on = 0;
    for (size_t i = 0; i < trace->processes.count; i++) {
        const struct tt_process *process = trace->processes.items[i];
        bool is_off = process->site_patterns && !tt_patterns_allow(process->site_patterns, &names);
        off += is_off;
        on += !is_off && process->has_sites;
    }
    return !off ? "on" : on ? "mixed" : "off";
}

static const char *kind_of(const struct tt_site *site) {
    return site->is_function                      ? "function"
           : site->kind == TT_EVENT_REQUEST_BEGIN ? "request"
           : site->kind == TT_EVENT_BEGIN         ? "span"
           : site->kind == TT_EVENT_VALUE         ? "value"
                                                  : "event";
}

static void add_place(struct tt_view *view, const struct tt_site *site) {
    char place[TT_MAX_FILE_NAME + TT_NUMBER_ROOM];
    snprintf(place, sizeof place, "%s:%u", site->file, site->line);
    if (!view->is_for_people) {
        tt_table_text(&view->table, site->file);
        tt_table_count(&view->table, site->line);
    } else if (*site->file) {
        tt_table_text(&view->table, place);
    } else {
        tt_table_empty(&view->table);
    }
}

static void explain_hits(const struct tt_hits *hits) {
    char covered[TT_NUMBER_ROOM], shortest[TT_NUMBER_ROOM];
    tt_duration_text(covered, (double)hits->covered / TT_TIME_PER_NS);
    tt_duration_text(shortest, (double)hits->shortest / TT_TIME_PER_NS);
    if (hits->wrapped_threads)
        tt_warn("hits are the events that the trace still holds, from %s; %zu thread%s as little as %s, "
                "which the rates allow for",
                covered, hits->wrapped_threads, hits->wrapped_threads == 1 ? " holds" : "s hold", shortest);
    else if (hits->covered)
        tt_warn("hits are the events that the trace holds, from %s", covered);
}

void tt_sites_show(struct tt_view *view, const struct tt_hits *hits, const struct tt_trace *trace,
                   const char *only) {
    explain_hits(hits);
    if (!tt_view_begin_table(view))
        return;
    tt_view_column(view, "state", "state", TT_ALIGN_WHOLE);
    tt_view_column(view, "hits", "hits", TT_ALIGN_RIGHT);
    tt_view_column(view, "a second", "per_second", TT_ALIGN_RIGHT);
    tt_view_column(view, "kind", "kind", TT_ALIGN_WHOLE);
    tt_view_column(view, "code", "file", TT_ALIGN_LEFT);
    tt_view_column(view, NULL, "line", TT_ALIGN_RIGHT);
    tt_view_column(view, "format", "format", TT_ALIGN_LEFT);
    for (size_t i = 0; i < hits->sites.count; i++) {
        const struct tt_site_hits *row = &hits->sites.items[i];
        if (only && !is_among(only, row->site))
            continue;
        const char *state = state_of(row->site, trace, only);
        tt_view_style_row(view, strcmp(state, "off") == 0 ? TT_STYLE_DIM : TT_STYLE_PLAIN);
        tt_table_text(&view->table, state);
        tt_table_count(&view->table, row->hits);
        tt_table_number(&view->table, row->per_second, row->per_second && row->per_second < 10 ? 2 : 0);
        tt_table_text(&view->table, kind_of(row->site));
        add_place(view, row->site);
        tt_table_text(&view->table, row->site->format);
    }
    tt_view_end_table(view);
}
