/* TimeTrace_nameThread. */
#include "base/error.h"
#include "runtime/call.h"
#include "runtime/control.h"
#include "timetrace.h"

static int name_thread(struct tt_call *call, const char *name) {
    struct tt_thread_info *thread = &call->recorder->thread;
    struct tt_visit visit;
    call->work_start = TimeTraceClock_now();
    tt_visit_start(&visit, call);
    __atomic_store_n(&thread->is_named_by_call, true, __ATOMIC_RELAXED);
    tt_thread_info_set_name(thread, name);
    bool has_block = tt_ring_write_record(visit.ring, tt_control_resets(call->control), TT_RECORD_NAME,
                                          thread->name, thread->name_words);
    tt_ring_fill(visit.ring, UINT32_MAX);
    tt_visit_end(&visit, call);
    return has_block ? 0
                     : tt_error(ENOMEM, "there is no room for this thread's events; raise TIMETRACE_MEMORY");
}

int TimeTrace_nameThread(const char *name) {
    if (!name)
        return tt_error(EINVAL, "a thread's name cannot be NULL");
    struct tt_call call;
    tt_call_start(&call, TT_CALL_ALWAYS);
    int status = call.recorder ? name_thread(&call, name)
                               : tt_error(ENOMEM, "there is no memory for the recorder; raise `ulimit -v`");
    tt_call_end(&call);
    return status;
}
