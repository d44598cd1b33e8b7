#include "report/wording.h"

#include <math.h>

#include "report/cause_words.h"
#include "report/step_words.h"

/* The share that was asked for, unless ties or a small count make the real one differ by much. */
static void name_the_slow(const struct tt_slow *slow, struct tt_output *output) {
    double asked = 100 - slow->percentile;
    double real = 100 * (double)(slow->slow_count - slow->kept_as_slow) / (double)slow->latency.count;
    if (slow->slow_count == 1) {
        tt_output_printf(output, "The slowest %s takes", tt_request_word(slow));
        return;
    }
    if (fabs(real - asked) <= asked / 10 || !real)
        tt_output_printf(output, "The slowest %.6g%%", asked);
    else
        tt_output_printf(output, "The slowest %.*f%%", real >= 10 ? 0 : 1 - (int)floor(log10(real)), real);
    if (slow->kept_as_slow)
        tt_output_printf(output, ", with %zu kept from earlier,", slow->kept_as_slow);
    tt_output_string(output, " take");
}

static void say_why_not(const struct tt_slow *slow, const struct tt_prose *prose) {
    const struct tt_slow_step *first = slow->steps.items;
    if (slow->verdict == TT_SLOW_MISSING_HISTORY) {
        SAY(", but the slowest of all, of %s, are from history that was overwritten or is missing, so no "
            "cause is "
            "named. --worst shows them, and --since explains the latest ones alone. A larger TIMETRACE_RING "
            "or `timetrace run --stream`, with a larger --max-size if it has one, keeps more.",
            TIME(slow->slowest_kept > slow->slowest_partial ? slow->slowest_kept : slow->slowest_partial));
    } else if (slow->verdict == TT_SLOW_TOO_FEW) {
        SAY(", but %llu requests are too few to tell p%g from chance, so no cause is named. Record %.0f or "
            "more, or "
            "lower --percentile.",
            (unsigned long long)slow->latency.count, slow->percentile,
            ceil(TT_SLOW_ENOUGH * 100 / (100 - slow->percentile) - 1e-3));
    } else if (slow->verdict == TT_SLOW_FAN_OUT) {
        SAY(", in a step that ends soon after another thread has left the request. It may only have waited "
            "for that thread, so no cause is named. Leave a request while you wait for others, or explain "
            "their spans with --span.");
    } else if (slow->verdict == TT_SLOW_ORDINARY) {
        SAY(", which is within the ordinary spread of their steps, so no cause is named.");
    } else if (slow->verdict == TT_SLOW_SPREAD) {
        SAY(", spread over several steps, none with more than %.0f%% of it, so no cause is named.",
            ceil(100 * first->share));
    } else if (slow->verdict == TT_SLOW_UNEXPLAINED) {
        SAY(", but no function or wait stands out, so no cause is named.");
    } else if (first->kind == TT_STEP_QUEUE) {
        SAY(", in the queue, where typical ones spend most of their time too. Any stall from outside would "
            "show there, so no cause is named.%s",
            slow->has_switches ? "" : " `timetrace run --all` tells more.");
    } else {
        SAY(", in their longest step. Stalls from outside would fall there too, so no cause is named. Add "
            "trace points inside it%s.",
            slow->has_switches ? "" : ", or use `timetrace run --all`");
    }
}

static void say_preempted(const struct tt_slow *slow, const struct tt_prose *prose) {
    SAY(". ");
    tt_say_share(prose, slow->preempted_share, true);
    SAY(" of that is preempted%s: the machine is short of CPUs.",
        slow->steps.count > 1 && !slow->cause_count ? ", in no step of its own" : "");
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

/* An overlap adds something only to a wait for an unknown thread. */
static bool is_chain_whole(const struct tt_slow *slow) {
    const struct tt_frame *first = slow->causes[0].suspect.frame;
    return slow->cause_count > 1 ||
           (slow->cause_count && (first->kind == TT_FRAME_FUNCTION ||
                                  (first->kind == TT_FRAME_WAIT && first->wait.kind == TT_WAIT_SLEEP)));
}

static void say_rest(const struct tt_slow *slow, const struct tt_prose *prose) {
    if (slow->outliers > 1)
        SAY(" Without the %zu slowest", slow->outliers);
    else
        SAY(" Without the slowest one");
    SAY(", they take %s more.", TIME(slow->rest->slow - slow->rest->typical));
    tt_say_causes(slow->rest, prose);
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
    else if (slow->verdict == TT_SLOW_INSIDE)
        SAY(".");
    else if (slow->rest && slow->verdict != TT_SLOW_STEP)
        SAY(", with no cause that stands out.");
    else if (slow->verdict == TT_SLOW_STEP || slow->verdict == TT_SLOW_PERHAPS)
        tt_say_steps(slow, prose);
    else
        say_why_not(slow, prose);
    if (slow->cause_count)
        tt_say_causes(slow, prose);
    if (slow->overlap.name && slow->verdict != TT_SLOW_STEP && !is_chain_whole(slow))
        tt_say_overlap(&slow->overlap, prose);
    if (slow->verdict == TT_SLOW_PERHAPS && !slow->rest)
        SAY(" That may be chance: an interrupt or another program could have stalled them there, so no cause "
            "is named.");
    else if (slow->verdict >= TT_SLOW_PREEMPTED && slow->slow_count > 1 &&
             slow->incidents < TT_SINGLE_INCIDENT)
        SAY(" Most of it is from a single incident.");
    if (slow->rest)
        say_rest(slow, prose);
    else
        tt_say_doubt(slow, prose);
    if (slow->is_recent_only && !slow->kept_as_slow && slow->verdict != TT_SLOW_MISSING_HISTORY)
        SAY(" Older history was overwritten, so this is only of the latest requests.");
}

void tt_slow_cause(const struct tt_slow *slow, size_t index, const struct tt_prose *prose) {
    const struct tt_slow_step *step = &slow->steps.items[index];
    if (slow->verdict == TT_SLOW_PREEMPTED && step->preempted >= 0.5 * step->excess && step->share >= 0.01)
        SAY("preempted");
    if (slow->verdict == TT_SLOW_INSIDE && tt_step_holds_cause(slow, index)) {
        SAY("%s", step->kind == TT_STEP_QUEUE ? "queue, behind a thread that is " : "step, ");
        tt_say_chain(slow, prose);
    }
    if (slow->verdict != TT_SLOW_STEP || index >= slow->steps_named)
        return;
    SAY("%s", step->kind == TT_STEP_QUEUE ? "queue" : "step");
    tt_say_manner(slow, index, prose);
    if (slow->overlap.name) {
        tt_say_name(prose, "; overlaps ", slow->overlap.name);
        tt_say_thread(prose, " on ", slow->overlap.thread, slow->overlap.company);
    }
}

void tt_slow_subject(const struct tt_slow *slow, const struct tt_prose *prose) {
    enum { MOST_NAMED = 4 };
    size_t count = slow->group ? 1 : slow->found->hindsight.names.count;
    const char *const *names = slow->group ? &slow->group : slow->found->hindsight.names.items;
    enum tt_rule_kind kind = slow->found->rule.kind;
    if (slow->found->rule.is_turns) {
        SAY("the turns of the event loop");
        return;
    }
    SAY("%s", kind == TT_RULE_OWN    ? "the program's requests "
              : kind == TT_RULE_SPAN ? "the spans "
                                     : "those from ");
    for (size_t i = 0; i < count && i < MOST_NAMED; i++) {
        const char *joint = !i ? "" : i + 1 == count ? " and " : ", ", *asked = slow->found->rule.words.span;
        if (strcmp(names[i], "%s") != 0)
            tt_say_name(prose, joint, names[i]);
        else if (asked && !slow->found->rule.is_chosen)
            tt_say_name(prose, joint, asked);
        else
            SAY("%s%snamed at run time", joint, i ? "those " : "");
    }
    if (count > MOST_NAMED)
        SAY(" and %zu more", count - MOST_NAMED);
}
