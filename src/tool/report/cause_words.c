#include "report/cause_words.h"

#include <math.h>
#include <string.h>

#include "report/step_words.h"

#define NEARLY_ALL 0.85
#define NOTABLE 0.2
/* With fewer samples of typical requests, that none is in a function says little. */
#define ENOUGH_SAMPLES 30

static void say_caller(const struct tt_stack *caller, const struct tt_prose *prose) {
    tt_say_text(prose, " at ", caller->function->name);
    if (!*caller->file)
        return;
    tt_say_text(prose, " (", tt_base_name(caller->file));
    SAY(":%u)", caller->line);
}

static void say_wait(const struct tt_cause *cause, const struct tt_prose *prose) {
    const struct tt_frame *frame = cause->suspect.frame;
    enum tt_wait_kind kind = frame->wait.kind;
    bool has_object = cause->has_one_object && *frame->wait.object;
    if (kind == TT_WAIT_LOCK || kind == TT_WAIT_CONDITION) {
        SAY("%s on ", kind == TT_WAIT_LOCK ? "blocked" : "waiting");
        if (!has_object || strncmp(frame->wait.object, "0x", 2) == 0)
            SAY("%s %s%s", has_object ? "the" : "a", kind == TT_WAIT_LOCK ? "lock" : "condition",
                has_object ? " " : "");
        tt_say_text(prose, "", has_object ? frame->wait.object : "");
    } else {
        tt_say_text(prose, kind == TT_WAIT_SLEEP ? "asleep in " : "in ", frame->wait.call);
        if (has_object)
            tt_say_text(prose, " on ", frame->wait.object);
    }
    if (cause->has_one_caller && frame->stack)
        say_caller(frame->stack, prose);
}

static void say_frame(const char *before, const struct tt_frame *frame, const struct tt_prose *prose) {
    (frame->kind == TT_FRAME_SPAN && !tt_frame_is_traced_function(frame) ? tt_say_name : tt_say_text)(
        prose, before, frame->name);
}

/* Where a function's caller has clearly more of the time, the caller is the better headline. */
static bool leads_with_caller(const struct tt_cause *cause) {
    return cause->caller && cause->suspect.frame->kind == TT_FRAME_FUNCTION &&
           cause->share < NEARLY_ALL * cause->caller_share && !cause->caller->times.typical_samples;
}

static void say_code(const struct tt_slow *slow, const struct tt_cause *cause, const struct tt_prose *prose) {
    const struct tt_frame_times *times = &cause->suspect.times;
    const struct tt_frame *frame = cause->suspect.frame;
    bool is_running = frame->kind == TT_FRAME_FUNCTION
                          ? times->sampled >= NEARLY_ALL * times->slow
                          : slow->has_switches && times->blocked <= (1 - NEARLY_ALL) * times->slow;
    SAY("%s", is_running ? "on the CPU " : times->blocked >= NEARLY_ALL * times->slow ? "blocked " : "");
    if (leads_with_caller(cause)) {
        say_frame("in ", cause->caller, prose);
        say_frame(", mostly in ", frame, prose);
        return;
    }
    say_frame("in ", frame, prose);
    if (cause->callee && !strstr(cause->callee->name, "+0x")) {
        say_frame(" (mostly in ", cause->callee, prose);
        SAY(")");
    }
    if (cause->caller)
        say_frame(", under ", cause->caller, prose);
}

static void say_link(const struct tt_slow *slow, const struct tt_cause *cause, const struct tt_prose *prose) {
    enum tt_frame_kind kind = cause->suspect.frame->kind;
    if (cause->thread && cause->span && kind != TT_FRAME_SPAN) {
        say_frame("in ", cause->span, prose);
        SAY(", ");
    }
    if (kind == TT_FRAME_WAIT)
        say_wait(cause, prose);
    else if (kind == TT_FRAME_PREEMPTED)
        SAY("preempted");
    else
        say_code(slow, cause, prose);
}

void tt_say_chain(const struct tt_slow *slow, const struct tt_prose *prose) {
    say_link(slow, slow->causes, prose);
    for (const struct tt_cause *cause = slow->causes + 1; cause < slow->causes + slow->cause_count; cause++) {
        enum tt_wait_kind kind = cause[-1].suspect.frame->wait.kind;
        const char *relation = kind == TT_WAIT_LOCK   ? ", held by "
                               : kind == TT_WAIT_JOIN ? ", waiting for "
                                                      : ", woken by ";
        tt_say_thread(prose, relation, cause->thread, cause->company);
        if (!cause->suspect.frame)
            return;
        if (cause->preempted >= NOTABLE)
            SAY(", which was preempted for %.0f%% of the time, and otherwise ", 100 * cause->preempted);
        else
            SAY(", which was %s", cause->share < NEARLY_ALL && !leads_with_caller(cause) ? "mostly " : "");
        say_link(slow, cause, prose);
    }
}

bool tt_step_holds_cause(const struct tt_slow *slow, size_t step) {
    const struct tt_frame_times *times = &slow->causes[0].suspect.times;
    if (step >= TT_COUNT(times->in_step))
        return false;
    return times->in_step[step] >= NOTABLE * times->slow ||
           (!step && times->in_step[1] < NOTABLE * times->slow);
}

static void say_rarity(const struct tt_slow *slow, const struct tt_prose *prose) {
    const struct tt_cause *cause = slow->causes;
    const struct tt_frame *frame = cause->suspect.frame;
    if (cause->suspect.times.typical > 0 || frame->kind == TT_FRAME_WAIT)
        return;
    if (frame->kind == TT_FRAME_SPAN)
        SAY(" Typical %ss never reach it.", tt_request_word(slow));
    else if (slow->profile.frames.items[0].times.typical_samples >= ENOUGH_SAMPLES)
        SAY(" No sample of a typical %s is there.", tt_request_word(slow));
}

void tt_say_causes(const struct tt_slow *slow, const struct tt_prose *prose) {
    const struct tt_cause *cause = slow->causes;
    const struct tt_frame_times *times = &cause->suspect.times;
    const struct tt_slow_step *step = slow->steps.items;
    SAY(" ");
    tt_say_share(prose, leads_with_caller(cause) ? cause->caller_share : cause->share, true);
    SAY(" %s ", slow->verdict == TT_SLOW_PREEMPTED ? "is" : "of that is");
    if (slow->steps.count > 1 && times->in_step[0] >= NEARLY_ALL * times->slow &&
        cause->suspect.frame->kind != TT_FRAME_SPAN) {
        tt_say_step(step, prose);
        SAY("%s", step->kind == TT_STEP_QUEUE ? ", behind a thread that is " : ", ");
    }
    tt_say_chain(slow, prose);
    SAY(".");
    if (times->queued >= NOTABLE * times->slow && times->in_step[0] < NEARLY_ALL * times->slow)
        SAY(" That includes their time in the queue behind it.");
    if (slow->verdict != TT_SLOW_PREEMPTED && cause->preempted >= NOTABLE)
        SAY(" Another %.0f%% is preempted.", 100 * cause->preempted);
    say_rarity(slow, prose);
}

void tt_say_doubt(const struct tt_slow *slow, const struct tt_prose *prose) {
    if (slow->doubt == TT_DOUBT_NONE)
        return;
    double samples = slow->profile.frames.items[0].times.slow_samples;
    if (slow->doubt == TT_DOUBT_SAMPLER) {
        SAY(" They are mostly the ones that were stopped for a sample. Raise --percentile, or lower the rate "
            "of --sample.");
        return;
    }
    if (slow->doubt == TT_DOUBT_FEW_SAMPLES) {
        SAY(" They have %.0f sample%s, too few to name a function. Run for longer with --stream, or raise "
            "the rate with --sample=HZ.",
            samples, samples == 1 ? "" : "s");
        return;
    }
    SAY(" ");
    tt_say_share(prose, slow->doubt_share, true);
    SAY(" of the extra time is ");
    if (slow->doubt == TT_DOUBT_DROPPED)
        SAY("unknown, since its samples or waits were dropped. `timetrace run --stream` keeps older ones, "
            "and a lower --sample=HZ helps if timetrace fell behind.");
    else if (slow->doubt == TT_DOUBT_BLOCKED && slow->profile.has_waits)
        SAY("blocked outside the calls that --waits records: in a page fault, say, or a raw system call.");
    else if (slow->doubt == TT_DOUBT_BLOCKED)
        SAY("blocked; `timetrace run --all` names the call.");
    else if (slow->doubt == TT_DOUBT_NOT_SAMPLED)
        SAY("in no wait; `timetrace run --all` names the function.");
    else if (slow->has_switches)
        SAY("on the CPU but in no sample: in the kernel, as for page faults, or taken by a hypervisor.");
    else
        SAY("in no sample: in the kernel, or off the CPU. `timetrace run --all` tells which.");
}
