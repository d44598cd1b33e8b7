#include "report/slow_table.h"

#include <math.h>
#include <stdlib.h>

#include "analyze/daytime.h"
#include "base/error.h"
#include "base/number.h"
#include "report/cause_table.h"
#include "report/wording.h"
#include "report/worst_table.h"

enum { MOST_STEPS = 12 };

static const char *time_text(char text[TT_NUMBER_ROOM], double time) {
    return tt_duration_text(text, time / TT_TIME_PER_NS);
}

static void show_opening(struct tt_view *view, const struct tt_slow *slow) {
    struct tt_output text;
    if (tt_output_open_memory(&text)) {
        view->output.status = -ENOMEM;
        return;
    }
    struct tt_prose prose = tt_plain_prose(&text);
    if (slow->group) {
        prose.put_name(&text, slow->group);
        tt_output_string(&text, ": ");
    }
    tt_slow_paragraph(slow, &prose);
    tt_view_line(view, TT_STYLE_BOLD, tt_output_text(&text));
    if (slow->found->rule.is_chosen) {
        tt_output_clear(&text);
        tt_output_string(&text, "These are ");
        tt_slow_subject(slow, &prose);
        tt_output_string(&text, "; --span, or --from and --to, choose others.");
        tt_view_line(view, TT_STYLE_DIM, tt_output_text(&text));
    }
    tt_output_close(&text);
}

static void show_groups(struct tt_view *view, const struct tt_slow *slow) {
    char a[TT_NUMBER_ROOM], b[TT_NUMBER_ROOM], c[TT_NUMBER_ROOM];
    int width = tt_snprintf(a, sizeof a, "%zu", (size_t)slow->latency.count);
    tt_output_printf(&view->output, "\nrequests  %zu  median %s, p99 %s, max %s\n",
                     (size_t)slow->latency.count, time_text(a, (double)slow->latency.median),
                     time_text(b, (double)slow->latency.p99), time_text(c, (double)slow->latency.max));
    tt_output_printf(&view->output, "typical   %*zu  mean %s: the middle half\n", width, slow->typical_count,
                     time_text(a, slow->typical));
    tt_output_printf(&view->output, "slow      %*zu  mean %s: those of %s or more", width, slow->slow_count,
                     time_text(a, slow->slow), time_text(b, (double)slow->threshold));
    if (slow->kept_as_slow)
        tt_output_printf(&view->output, ", %zu of them kept", slow->kept_as_slow);
    tt_output_char(&view->output, '\n');
    if (slow->slowest.wall_ns)
        tt_output_printf(&view->output, "worst     %*d  %s, at %s%s\n", width, 1,
                         time_text(a, (double)slow->slowest.request.latency),
                         tt_daytime_text(slow->slowest.wall_ns).text, slow->slowest.is_kept ? " (kept)" : "");
}

/* The code of a step lies between two events. The end of a span has no line of its own. */
static void add_place(struct tt_view *view, const struct tt_slow_step *step) {
    char ends[2][200];
    const struct tt_site *sites[] = {step->before, step->site};
    bool has_lines = !sites[0]->begin && !sites[1]->begin;
    for (int i = 0; i < 2; i++) {
        const struct tt_site *site = sites[i]->begin ? sites[i]->begin : sites[i];
        if (site->kind == TT_EVENT_REQUEST_ENTER)
            tt_snprintf(ends[i], sizeof ends[i], "%s", site->name);
        else if (!*site->file)
            tt_snprintf(ends[i], sizeof ends[i], "?");
        else if (i && has_lines && strcmp(site->file, sites[0]->file) == 0)
            tt_snprintf(ends[i], sizeof ends[i], "%u", site->line);
        else
            tt_snprintf(ends[i], sizeof ends[i], "%s%.160s:%u", sites[i]->begin ? "end of " : "",
                        tt_base_name(site->file), site->line);
    }
    if (step->kind == TT_STEP_EVENT)
        tt_view_printf(view, "%s → %s", ends[0], ends[1]);
    else
        tt_view_printf(view, "after %s", ends[0]);
}

static int decimals_of(double count) {
    return count == floor(count) || count >= 100 ? 0 : count < 0.01 ? 4 : 2;
}

struct layout {
    bool has_cpu, has_counts, has_places;
};

/* The step that ends at a begin bears the span's name, but is not in it. */
static void add_name(struct tt_view *view, const struct tt_slow_step *step) {
    char *name = NULL;
    if (step->kind == TT_STEP_EVENT && step->site->end && asprintf(&name, "before %s", step->name) < 0) {
        view->output.status = -ENOMEM;
        name = NULL;
    }
    tt_table_text(&view->table, name ? name : step->name);
    free(name);
}

static void add_step_for_people(struct tt_view *view, struct layout layout, const struct tt_slow_step *step) {
    tt_view_style_row(view, step->share >= 0.2 ? TT_STYLE_BAD : TT_STYLE_PLAIN);
    add_name(view, step);
    tt_view_time(view, step->typical_count ? step->typical : NAN);
    tt_view_time(view, step->slow_count ? step->slow : NAN);
    tt_view_time(view, step->excess);
    if (isnan(step->share))
        tt_table_empty(&view->table);
    else
        tt_view_printf(view, "%.0f%%", round(100 * step->share) + 0.0); /* -0 + 0 is 0 */
    if (layout.has_cpu) {
        tt_view_time(view, step->excess - step->off_cpu);
        tt_view_time(view, step->off_cpu - step->preempted);
        tt_view_time(view, step->preempted);
    }
    if (layout.has_counts && step->typical_count == step->slow_count)
        tt_table_number(&view->table, step->slow_count, decimals_of(step->slow_count));
    else if (layout.has_counts)
        tt_view_printf(view, "%.*f → %.*f", decimals_of(step->typical_count), step->typical_count,
                       decimals_of(step->slow_count), step->slow_count);
    if (layout.has_places)
        add_place(view, step);
}

static void show_steps(struct tt_view *view, const struct tt_slow *slow) {
    struct layout layout = {.has_cpu = slow->has_switches};
    for (size_t i = 0; i < slow->steps.count; i++) {
        const struct tt_slow_step *step = &slow->steps.items[i];
        layout.has_counts |= step->typical_count != 1 || step->slow_count != 1;
        layout.has_places |= *step->site->file != '\0';
    }
    tt_view_line(view, TT_STYLE_PLAIN, "");
    const char *const figures[] = {"typical",
                                   "slow",
                                   "excess",
                                   "share",
                                   layout.has_cpu ? "on CPU" : NULL,
                                   layout.has_cpu ? "blocked" : NULL,
                                   layout.has_cpu ? "preempted" : NULL,
                                   layout.has_counts ? "times" : NULL};
    if (!tt_view_begin_table(view))
        return;
    static const char *const spare[] = {"times", "slow", "on CPU", "preempted", "blocked", "typical", NULL};
    view->table.fitting.spare = spare;
    tt_view_column(view, "step", NULL, TT_ALIGN_LEFT);
    for (size_t i = 0; i < TT_COUNT(figures); i++)
        tt_view_column(view, figures[i], NULL, TT_ALIGN_RIGHT);
    tt_view_column(view, layout.has_places ? "code" : NULL, NULL, TT_ALIGN_LEFT);
    /* Traced functions make hundreds of steps, which would push the table of functions out of sight. */
    size_t count =
        tt_causes_are_shown(slow) && slow->steps.count > MOST_STEPS ? MOST_STEPS : slow->steps.count;
    for (size_t i = 0; i < count; i++)
        add_step_for_people(view, layout, &slow->steps.items[i]);
    tt_view_end_table(view);
    if (count < slow->steps.count)
        tt_output_printf(&view->output, "--format csv has %zu more, with less excess.\n",
                         slow->steps.count - count);
}

static void show_counters(struct tt_view *view, const struct tt_slow *slow) {
    const struct tt_slow_step *step = slow->steps.items;
    if (!slow->steps.count || !step->counters)
        return;
    tt_view_line(view, TT_STYLE_PLAIN, "");
    if (!tt_view_begin_table(view))
        return;
    tt_view_column(view, "counter, in the top step", NULL, TT_ALIGN_LEFT);
    tt_view_column(view, "typical", NULL, TT_ALIGN_RIGHT);
    tt_view_column(view, "slow", NULL, TT_ALIGN_RIGHT);
    for (size_t i = 0; i < slow->counters->keys.count; i++) {
        tt_table_text(&view->table, slow->counters->keys.items[i].bytes);
        for (const double *mean = step->counters + 2 * i; mean < step->counters + 2 * i + 2; mean++)
            tt_table_number(&view->table, *mean, decimals_of(*mean));
    }
    tt_view_end_table(view);
}

static void show_for_people(struct tt_view *view, const struct tt_slow *slow) {
    show_opening(view, slow);
    if (slow->latency.count) {
        show_groups(view, slow);
        /* Steps that may be other requests' would only mislead. */
        if (slow->verdict != TT_SLOW_TANGLED) {
            if (slow->steps.count > 1 || !tt_causes_are_shown(slow))
                show_steps(view, slow);
            show_counters(view, slow);
            if (tt_causes_are_shown(slow))
                tt_causes_show(view, slow);
        }
    }
    tt_worst_show(view, slow);
}

static void name_columns(struct tt_view *view, const struct tt_slow *slow) {
    static const char *const keys[] = {"name",       "typical_ns",    "slow_ns",    "excess_ns", "share",
                                       "off_cpu_ns", "typical_count", "slow_count", "file",      "line",
                                       "blocked_ns", "preempted_ns",  "cause",      "group"};
    for (size_t i = 0; i < TT_COUNT(keys); i++)
        tt_view_column(view, NULL, keys[i], TT_ALIGN_LEFT);
    for (size_t i = 0; i < 2 * slow->counters->keys.count; i++) {
        char key[512];
        tt_snprintf(key, sizeof key, "%.500s_%s", slow->counters->keys.items[i / 2].bytes,
                    i % 2 ? "slow" : "typical");
        tt_view_column(view, NULL, key, TT_ALIGN_LEFT);
    }
}

static void add_step_for_programs(struct tt_view *view, const struct tt_slow *slow, size_t index,
                                  struct tt_output *cause) {
    const struct tt_slow_step *step = &slow->steps.items[index];
    struct tt_prose prose = tt_plain_prose(cause);
    tt_table_text(&view->table, step->name);
    tt_view_time(view, step->typical);
    tt_view_time(view, step->slow);
    tt_view_time(view, step->excess);
    tt_table_number(&view->table, round(step->share * 1e4) / 1e4 + 0.0, 4);
    tt_view_time(view, step->off_cpu);
    tt_table_number(&view->table, step->typical_count, 4);
    tt_table_number(&view->table, step->slow_count, 4);
    tt_table_text(&view->table, step->site->file);
    tt_table_number(&view->table, step->site->line ? (double)step->site->line : NAN, 0);
    tt_view_time(view, step->off_cpu - step->preempted);
    tt_view_time(view, step->preempted);
    tt_output_clear(cause);
    tt_slow_cause(slow, index, &prose);
    tt_table_text(&view->table, tt_output_text(cause));
    tt_table_text(&view->table, slow->group ? slow->group : "");
    for (size_t i = 0; i < 2 * slow->counters->keys.count; i++)
        tt_table_number(&view->table, step->counters ? step->counters[i] : NAN, 4);
}

static void show_for_programs(struct tt_view *view, const struct tt_slow *groups, size_t count) {
    struct tt_output cause;
    if (tt_output_open_memory(&cause)) {
        view->output.status = -ENOMEM;
        return;
    }
    if (tt_view_begin_table(view)) {
        name_columns(view, groups);
        for (const struct tt_slow *slow = groups; slow < groups + count; slow++)
            for (size_t i = 0; i < slow->steps.count; i++)
                add_step_for_programs(view, slow, i, &cause);
        tt_view_end_table(view);
    }
    tt_output_close(&cause);
}

void tt_slow_show(struct tt_view *view, const struct tt_slow *groups, size_t count) {
    if (!view->is_for_people)
        show_for_programs(view, groups, count);
    for (size_t i = 0; view->is_for_people && i < count; i++) {
        if (i)
            tt_view_line(view, TT_STYLE_PLAIN, "");
        show_for_people(view, &groups[i]);
    }
}
