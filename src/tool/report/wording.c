#include "report/wording.h"

#include <math.h>
#include <string.h>

#include "base/number.h"

#define SAY(...) tt_output_printf(prose->output, __VA_ARGS__)
#define TIME(time) tt_duration_text((char[TT_NUMBER_ROOM]){0}, (double)(time) / TT_TIME_PER_NS)

static void put_plain(struct tt_output *output, const char *text) {
    tt_output_string(output, text);
}

static void put_in_backticks(struct tt_output *output, const char *name) {
    tt_output_char(output, '`');
    tt_output_string(output, name);
    tt_output_char(output, '`');
}

struct tt_prose tt_plain_prose(struct tt_output *output) {
    return (struct tt_prose){output, put_in_backticks, put_plain};
}

static void say_name(const struct tt_prose *prose, const char *before, const char *name) {
    SAY("%s", before);
    prose->put_name(prose->output, name);
}

static void say_thread(const struct tt_prose *prose, const char *before, const struct tt_thread *thread) {
    SAY("%sthread ", before);
    prose->put_text(prose->output, thread->label);
}

static void say_share(const struct tt_prose *prose, double share) {
    if (share >= 0.995)
        SAY("%s", share >= 0.9999 ? "all" : "nearly all");
    else
        SAY("%.0f%%", 100 * share);
}

/* The share that was asked for, unless ties or a small count make the real one differ by much. */
static void name_the_slow(const struct tt_slow *slow, struct tt_output *output) {
    double asked = 100 - slow->percentile;
    double real = 100 * (double)slow->slow_count / (double)slow->latency.count;
    if (slow->slow_count == 1)
        tt_output_string(output, "The slowest request takes");
    else if (fabs(real - asked) <= asked / 10)
        tt_output_printf(output, "The slowest %.6g%% take", asked);
    else
        tt_output_printf(output, "The slowest %.*f%% take", real >= 10 ? 0 : 1 - (int)floor(log10(real)),
                         real);
}

/* A step is the time before its event. So one that ends at a begin is not in that span, and one that ends at
 * an end is. `name` is the step's. */
static void say_place(const struct tt_prose *prose, const char *name, const struct tt_site *site) {
    if (site->end) {
        say_name(prose, "before ", name);
        SAY(" begins");
    } else if (site->begin && strncmp(name, "end ", strlen("end ")) == 0) {
        say_name(prose, "in ", name + strlen("end "));
    } else {
        say_name(prose, "in ", name);
    }
}

static void say_step(const struct tt_slow *slow, const struct tt_slow_step *step,
                     const struct tt_prose *prose) {
    const char *name = tt_names_text(&slow->names, step->key / TT_STEP_KINDS);
    if (step->kind != TT_STEP_EVENT) {
        say_name(prose, step->kind == TT_STEP_QUEUE ? "in the queue after " : "running on after ", name);
        return;
    }
    say_place(prose, name, step->site);
    if (step->site->begin && step->before != step->site->begin)
        say_name(prose, " after ", step->before->name);
}

/* NULL if it is unknown. */
static const char *manner_of(const struct tt_slow_step *step) {
    static const char *const manners[][2] = {{"on the CPU", "mostly on the CPU"},
                                             {"blocked", "mostly blocked"},
                                             {"preempted", "mostly preempted"}};
    if (isnan(step->off_cpu))
        return NULL;
    const double parts[] = {step->excess - step->off_cpu, step->off_cpu - step->preempted, step->preempted};
    size_t most = parts[1] > parts[0] ? 1 : 0;
    most = parts[2] > parts[most] ? 2 : most;
    if (parts[most] < 0.5 * step->excess)
        return "on and off the CPU";
    return manners[most][parts[most] < 0.95 * step->excess];
}

static void say_frequency(const struct tt_slow_step *step, const struct tt_prose *prose) {
    if (step->typical_count < 0.05 && step->slow_count >= 10 * step->typical_count)
        SAY(", a step that typical requests %s take", step->typical_count ? "rarely" : "never");
    else if (step->slow_count >= 1.5 * step->typical_count)
        SAY(", a step that they take %.*f times as often", step->slow_count < 10 * step->typical_count,
            step->slow_count / step->typical_count);
}

static void say_awaited(const struct tt_activity *awaited, const struct tt_prose *prose) {
    say_thread(prose, "waiting for ", awaited->thread);
    if (awaited->is_backlog) {
        SAY(", which was working through a backlog");
        return;
    }
    SAY(", which was %s", isnan(awaited->off_cpu)  ? ""
                          : awaited->off_cpu < 0.5 ? "on the CPU, "
                                                   : "off the CPU, ");
    say_place(prose, awaited->name, awaited->site);
}

/* While a request waits for another thread, the state of its own thread says nothing. */
static void say_manner(const struct tt_slow *slow, size_t index, const char *before,
                       const struct tt_prose *prose) {
    const struct tt_slow_step *step = &slow->steps.items[index];
    if (!index && slow->awaited.name) {
        SAY("%s", before);
        say_awaited(&slow->awaited, prose);
    } else if (step->kind != TT_STEP_QUEUE && manner_of(step)) {
        SAY("%s%s", before, manner_of(step));
    }
}

static void say_steps(const struct tt_slow *slow, const struct tt_prose *prose) {
    const struct tt_slow_step *steps = slow->steps.items;
    SAY("; ");
    say_share(prose, steps[0].share);
    SAY(" of that is ");
    say_step(slow, &steps[0], prose);
    say_manner(slow, 0, ", ", prose);
    if (!slow->awaited.name)
        say_frequency(&steps[0], prose);
    if (slow->steps_named > 1) {
        SAY(", and ");
        say_share(prose, steps[1].share);
        SAY(" is ");
        say_step(slow, &steps[1], prose);
        say_manner(slow, 1, ", ", prose);
    }
    SAY(".");
}

static void say_overlap(const struct tt_activity *overlap, const struct tt_prose *prose) {
    say_name(prose, " Meanwhile, ", overlap->name);
    say_thread(prose, " on ", overlap->thread);
    SAY(" overlaps ");
    say_share(prose, overlap->cover);
    if (overlap->typical > 0)
        SAY(" of that extra time, and only %.0f%% of typical requests.", fmax(100 * overlap->typical, 1));
    else
        SAY(" of that extra time, and none of the typical requests sampled.");
}

static void say_why_not(const struct tt_slow *slow, const struct tt_prose *prose) {
    const struct tt_slow_step *first = slow->steps.items;
    if (slow->verdict == TT_SLOW_MISSING_HISTORY) {
        SAY(", but the slowest of all, of %s, are from history that was overwritten or is missing, so no "
            "cause is "
            "named. --worst shows them; a larger TIMETRACE_RING or `timetrace run --stream` keeps it all.",
            TIME(slow->slowest_kept > slow->slowest_partial ? slow->slowest_kept : slow->slowest_partial));
    } else if (slow->verdict == TT_SLOW_TOO_FEW) {
        SAY(", but %llu requests are too few to tell p%g from chance, so no cause is named. Record %.0f or "
            "more, or "
            "lower --percentile.",
            (unsigned long long)slow->latency.count, slow->percentile,
            ceil(TT_SLOW_ENOUGH * 100 / (100 - slow->percentile) - 1e-3));
    } else if (slow->verdict == TT_SLOW_ORDINARY) {
        SAY(", which is within the ordinary spread of their steps, so no cause is named.");
    } else if (slow->verdict == TT_SLOW_SPREAD) {
        SAY(", spread over several steps, none with more than %.0f%% of it, so no cause is named.",
            ceil(100 * first->share));
    } else {
        SAY(", in their longest step. Stalls from outside would fall there too, so no cause is named. Add "
            "trace points inside it%s.",
            slow->has_switches ? "" : ", or use `timetrace run --sched`");
    }
}

static void say_preempted(const struct tt_slow *slow, const struct tt_prose *prose) {
    SAY("; ");
    say_share(prose, slow->preempted_share);
    SAY(" of that is preempted, in no step of its own: the machine is short of CPUs.");
}

static void say_nothing(const struct tt_slow *slow, const struct tt_prose *prose) {
    if (!slow->latency.count) {
        SAY("No ordinary request is whole in this trace, so there is nothing to compare.");
    } else if (slow->latency.min == slow->latency.max) {
        SAY("%s request takes %s.", slow->latency.count == 1 ? "The only" : "Every", TIME(slow->typical));
    } else {
        name_the_slow(slow, prose->output);
        SAY(" no longer than typical requests.");
    }
}

static void say_tangled(const struct tt_slow *slow, const struct tt_prose *prose) {
    if (slow->is_tangled)
        SAY("These spans interleave on their thread, so their steps cannot be told apart, and no cause is "
            "named. "
            "Mark them with TimeTrace_beginRequest(), and enter and leave them.");
    else
        SAY("Some spans never ended, so TimeTrace_end() may have closed the wrong ones, and no cause is "
            "named. Use "
            "TimeTrace_scope(), built with this release.");
}

void tt_slow_paragraph(const struct tt_slow *slow, const struct tt_prose *prose) {
    if (slow->verdict == TT_SLOW_NOTHING || slow->verdict == TT_SLOW_TANGLED) {
        (slow->verdict == TT_SLOW_NOTHING ? say_nothing : say_tangled)(slow, prose);
        return;
    }
    name_the_slow(slow, prose->output);
    SAY(" %s more", TIME(slow->slow - slow->typical));
    if (slow->verdict == TT_SLOW_PREEMPTED)
        say_preempted(slow, prose);
    else if (slow->verdict == TT_SLOW_STEP || slow->verdict == TT_SLOW_PERHAPS)
        say_steps(slow, prose);
    else
        say_why_not(slow, prose);
    if (slow->overlap.name)
        say_overlap(&slow->overlap, prose);
    if (slow->verdict == TT_SLOW_PERHAPS)
        SAY(" That may be chance: with so few incidents, a stall from outside could have fallen there.");
    else if (slow->verdict >= TT_SLOW_PREEMPTED && slow->slow_count > 1 && slow->incidents < 1.5)
        SAY(" Most of it is from a single incident.");
    if (slow->is_recent_only && slow->verdict != TT_SLOW_MISSING_HISTORY)
        SAY(" Older history was overwritten, so this is only of the latest requests.");
}

void tt_slow_cause(const struct tt_slow *slow, size_t index, const struct tt_prose *prose) {
    const struct tt_slow_step *step = &slow->steps.items[index];
    if (slow->verdict == TT_SLOW_PREEMPTED && step->preempted >= 0.5 * step->excess && step->share >= 0.01)
        SAY("preempted");
    if (slow->verdict != TT_SLOW_STEP || index >= slow->steps_named)
        return;
    SAY("%s", step->kind == TT_STEP_QUEUE ? "queue" : "step");
    say_manner(slow, index, ", ", prose);
    if (slow->overlap.name) {
        say_name(prose, "; overlaps ", slow->overlap.name);
        say_thread(prose, " on ", slow->overlap.thread);
    }
}

void tt_slow_subject(const struct tt_slow *slow, const struct tt_prose *prose) {
    enum { MOST_NAMED = 4 };
    size_t count = slow->group ? 1 : slow->found->hindsight.names.count;
    const char *const *names = slow->group ? &slow->group : slow->found->hindsight.names.items;
    enum tt_rule_kind kind = slow->found->rule.kind;
    SAY("%s", kind == TT_RULE_OWN    ? "the program's requests "
              : kind == TT_RULE_SPAN ? "the spans "
                                     : "those from ");
    for (size_t i = 0; i < count && i < MOST_NAMED; i++)
        say_name(prose, !i ? "" : i + 1 == count ? " and " : ", ", names[i]);
    if (count > MOST_NAMED)
        SAY(" and %zu more", count - MOST_NAMED);
}
