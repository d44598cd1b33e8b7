#include "read/event.h"

#include <string.h>

#include "base/array.h"
#include "base/number.h"

char *tt_put_event_prefix(char *to, const struct tt_event *event) {
    static const char *const verbs[] = {[TT_EVENT_BEGIN] = "begin",
                                        [TT_EVENT_END] = "end",
                                        [TT_EVENT_REQUEST_BEGIN] = "begin request",
                                        [TT_EVENT_REQUEST_END] = "end request",
                                        [TT_EVENT_REQUEST_ENTER] = "enter request",
                                        [TT_EVENT_REQUEST_LEAVE] = "leave request"};
    if (!verbs[event->kind])
        return to;
    to = stpcpy(to, verbs[event->kind]);
    bool has_message = event->site->begin || event->site->end;
    if (tt_kind_has_id(event->kind) || (event->kind == TT_EVENT_REQUEST_LEAVE && event->request))
        to = tt_put_u64(stpcpy(to, " "), event->request ? event->request->id : event->key);
    return has_message ? stpcpy(to, tt_event_marks_request(event) ? ": " : " ") : to;
}

const char *tt_gap_text(enum tt_gap gap) {
    static const char *const texts[] = {
        [TT_GAP_NONE] = "nothing missing",          [TT_GAP_OVERWRITTEN] = "history overwritten",
        [TT_GAP_DROPPED] = "events dropped",        [TT_GAP_FROZEN] = "recording frozen",
        [TT_GAP_RESET] = "history reset",           [TT_GAP_DAMAGED] = "file damaged",
        [TT_GAP_NEW_TRACE] = "another trace starts"};
    return (size_t)gap < TT_COUNT(texts) ? texts[gap] : "history missing";
}
