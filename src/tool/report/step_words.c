#include "report/step_words.h"

#include <math.h>
#include <string.h>

/* A step is the time before its event. So one that ends at an end is in that span. `name` is the step's. */
static void say_inside(const struct tt_prose *prose, const char *name, const struct tt_site *site) {
    bool is_end = site->begin && strncmp(name, "end ", strlen("end ")) == 0;
    tt_say_name(prose, "in ", is_end ? name + strlen("end ") : name);
}

void tt_say_step(const struct tt_slow_step *step, const struct tt_prose *prose) {
    if (step->hop) {
        SAY("in the %u%s ", step->hop, step->hop == 2 ? "nd" : step->hop == 3 ? "rd" : "th");
        tt_say_name(prose, "queue after ", step->event);
    } else if (step->kind != TT_STEP_EVENT) {
        tt_say_name(prose, step->kind == TT_STEP_QUEUE ? "in the queue after " : "running on after ",
                    step->event);
    } else if (step->site->end) {
        tt_say_name(prose, "before ", step->event);
        SAY(" begins");
    } else {
        say_inside(prose, step->event, step->site);
        if (step->site->begin && step->before != step->site->begin)
            tt_say_name(prose, " after ", step->before->name);
    }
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
    tt_say_thread(prose, ", waiting for ", awaited->thread, awaited->company);
    if (awaited->is_backlog) {
        SAY(", which was working through a backlog");
        return;
    }
    SAY(", which was %s", isnan(awaited->off_cpu)  ? ""
                          : awaited->off_cpu < 0.5 ? "on the CPU, "
                                                   : "off the CPU, ");
    if (awaited->is_idle)
        SAY("between requests");
    else if (awaited->site->end)
        tt_say_name(prose, "on its way to ", awaited->name);
    else
        say_inside(prose, awaited->name, awaited->site);
}

/* In a verdict that may be chance, whom the step waited for would only distract. */
static bool waits_for_thread(const struct tt_slow *slow, size_t index) {
    return index == slow->waiting && slow->awaited.name && slow->verdict == TT_SLOW_STEP;
}

/* While a request waits for another thread, the state of its own thread says nothing. */
void tt_say_manner(const struct tt_slow *slow, size_t index, const struct tt_prose *prose) {
    const struct tt_slow_step *step = &slow->steps.items[index];
    if (waits_for_thread(slow, index))
        say_awaited(&slow->awaited, prose);
    else if (step->kind != TT_STEP_QUEUE && manner_of(step))
        SAY(", %s", manner_of(step));
}

void tt_say_overlap(const struct tt_activity *overlap, const struct tt_prose *prose) {
    SAY(" ");
    tt_say_share(prose, overlap->cover, true);
    tt_say_name(prose, " of that overlaps ", overlap->name);
    tt_say_thread(prose, " on ", overlap->thread, overlap->company);
    if (overlap->typical > 0)
        SAY(", which only %.0f%% of typical requests do.", fmax(100 * overlap->typical, 1));
    else
        SAY(", which typical requests hardly ever do.");
}

/* Of two steps, one may be the queue that forms while threads are stuck in the other. That is one cause. */
static bool is_queue_behind_step(const struct tt_slow *slow) {
    return slow->steps.count > 1 && slow->steps.items[1].share >= 0.1 &&
           waits_for_thread(slow, slow->waiting) && !slow->awaited.is_backlog &&
           slow->steps.items[slow->waiting].kind == TT_STEP_QUEUE &&
           slow->awaited.key == slow->steps.items[!slow->waiting].key;
}

void tt_say_steps(const struct tt_slow *slow, const struct tt_prose *prose) {
    const struct tt_slow_step *steps = slow->steps.items;
    bool is_one_cause = is_queue_behind_step(slow);
    size_t first = is_one_cause ? !slow->waiting : 0;
    double share = steps[0].share + (is_one_cause ? steps[1].share : 0);
    SAY(".");
    if (slow->overlap.name)
        tt_say_overlap(&slow->overlap, prose);
    SAY(" ");
    if (slow->overlap.name && share >= 0.95) {
        SAY("The time is spent ");
    } else {
        tt_say_share(prose, share, true);
        SAY(" of %s is ", slow->overlap.name ? "the extra time" : "that");
    }
    if (is_one_cause && manner_of(&steps[first]))
        SAY("%s ", manner_of(&steps[first]));
    tt_say_step(&steps[first], prose);
    if (is_one_cause) {
        SAY(", or queued behind it.");
        return;
    }
    tt_say_manner(slow, first, prose);
    if (!waits_for_thread(slow, 0) && !slow->has_concurrent_steps)
        say_frequency(&steps[0], prose);
    if (slow->steps_named > 1) {
        SAY(", and ");
        tt_say_share(prose, steps[1].share, false);
        SAY(" is ");
        tt_say_step(&steps[1], prose);
        tt_say_manner(slow, 1, prose);
    }
    SAY(".");
}
