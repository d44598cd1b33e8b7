#include "harness/untimed.h"

#include "base/error.h"

static void call(void (*function)(void *), const struct tt_bench_case *item, TimeTraceDetailBenchStep step) {
    if (function)
        function(tt_bench_case_data(item, step));
}

static bool shares_earlier_setup(const struct tt_bench_case *cases, const struct tt_bench_case *item) {
    for (const struct tt_bench_case *other = cases; other < item; other++)
        if (tt_bench_case_data(other, TIMETRACE_STEP_SETUP_) ==
                tt_bench_case_data(item, TIMETRACE_STEP_SETUP_) &&
            other->description.setup == item->description.setup &&
            other->description.teardown == item->description.teardown)
            return true;
    return false;
}

int tt_bench_set_up(struct tt_bench_case *cases, size_t count) {
    for (struct tt_bench_case *item = cases; item < cases + count; item++) {
        if (shares_earlier_setup(cases, item))
            continue;
        int (*setup)(void *) = item->description.setup;
        int result = setup ? setup(tt_bench_case_data(item, TIMETRACE_STEP_SETUP_)) : 0;
        if (result)
            return tt_error(EIO, "cannot run \"%s\": its setup returned %d", item->full_name, result);
        item->needs_teardown = true;
    }
    return 0;
}

void tt_bench_tear_down(const struct tt_bench_case *cases, size_t count) {
    for (size_t i = count; i-- > 0;)
        if (cases[i].needs_teardown)
            call(cases[i].description.teardown, &cases[i], TIMETRACE_STEP_TEARDOWN_);
}

void tt_bench_clear(const struct tt_bench_case *item) {
    call(item->description.clear, item, TIMETRACE_STEP_CLEAR_);
}

void tt_bench_prepare(const struct tt_bench_case *item) {
    call(item->description.prepare, item, TIMETRACE_STEP_PREPARE_);
}

double tt_bench_verify(const struct tt_bench_case *item) {
    double (*verify)(void *) = item->description.verify;
    return verify ? verify(tt_bench_case_data(item, TIMETRACE_STEP_VERIFY_)) : 0;
}

/* A verify function may look at a global, so different data is no proof of different answers. Of earlier
 * runs, the same body with other parameters does not count. */
static bool may_share_answer(const struct tt_bench_case *cases, size_t count, size_t earlier,
                             const struct tt_bench_case *item) {
    for (const struct tt_bench_case *other = cases - earlier; other < cases; other++)
        if (other->description.verify == item->description.verify &&
            (other->body.call != item->body.call || other->body.loop != item->body.loop ||
             other->body.self_timed != item->body.self_timed))
            return true;
    for (const struct tt_bench_case *other = cases; other < cases + count; other++)
        if (other != item &&
            (other->description.verify == item->description.verify || other->body.data == item->body.data))
            return true;
    return false;
}

/* The first implementation is usually the trusted one. Going backwards checks the others before it has left a
 * right answer. Verifying without running the body would tell more, but that step may need an answer to
 * exist. */
void tt_bench_check_first_answers(struct tt_bench_case *cases, size_t count, size_t earlier) {
    for (size_t i = count; i-- > 0;) {
        struct tt_bench_case *item = &cases[i];
        if (!item->description.verify || item->description.clear ||
            !may_share_answer(cases, count, earlier, item))
            continue;
        item->ownership = item->description.prepare ? TT_BENCH_LEFT_TO_PREPARE : TT_BENCH_NEVER_CLEARED;
        if (item->ownership == TT_BENCH_NEVER_CLEARED) {
            tt_bench_body_run(&item->body, item->batch ? item->batch : 1);
            item->first_error = tt_bench_verify(item);
        }
    }
}

void tt_bench_check_cleared_answers(struct tt_bench_case *cases, size_t count) {
    for (struct tt_bench_case *item = cases; item < cases + count; item++) {
        if (!item->description.verify || !item->description.clear)
            continue;
        tt_bench_clear(item);
        tt_bench_prepare(item);
        if (tt_bench_case_accepts(item, tt_bench_verify(item)))
            item->ownership = TT_BENCH_PASSES_CLEARED;
    }
}
