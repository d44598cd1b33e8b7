/* Spans and requests whose begins were switched off. Their ends have no site to be switched by, so a thread
 * remembers such a begin, and leaves its end out too.
 *
 * An event that is on may come in between, and the reader must then know the nesting around it. So what a
 * thread has left out stays *due*, and while anything is due its gate is flipped. The next event that is on
 * then takes the general path, which first records a *marker* for each: an event that the reader follows but
 * does not show. The end of a span that has a marker is recorded as usual, and the reader hides it. */
#ifndef TT_RUNTIME_UNSHOWN_H
#define TT_RUNTIME_UNSHOWN_H

#include "record/selection.h"
#include "runtime/gate.h"

typedef struct TimeTraceDetail_thread tt_own_thread;

/* A thread's `unshownRequest`. In all but the first two, a marker is due. */
enum { TT_UNSHOWN_NONE, TT_UNSHOWN_ENTERED, TT_UNSHOWN_ENTER_DUE, TT_UNSHOWN_LEAVE_DUE, TT_UNSHOWN_END_DUE };

#define TT_GATE_FLIP (UINT64_C(1) << 63)

TT_QUICK tt_own_thread *tt_unshown_thread(intptr_t place) {
    return (tt_own_thread *)(tt_gate_origin() + place);
}

TT_QUICK bool tt_unshown_is_due(const tt_own_thread *self) {
    return self->unshownSpans || self->unshownRequest > TT_UNSHOWN_ENTERED;
}

TT_QUICK bool tt_unshown_would_open(uint64_t gate) {
    uint64_t control = TimeTraceDetail_control();
    return gate == control || gate == tt_gate_counting(control);
}

TT_QUICK void tt_unshown_flip_gate(tt_own_thread *self) {
    tt_signal_fence();
    uint64_t gate = self->gate;
    if (tt_unshown_would_open(gate))
        self->gate = gate ^ TT_GATE_FLIP;
    tt_signal_fence();
}

/* A signal handler's event may take the count at any moment, so each change is one instruction. The gate is
 * flipped first, or a handler could begin a span quickly and have its end left out; and again, in case one
 * opened it. */
TT_QUICK void tt_unshown_begin_span(tt_own_thread *self) {
    tt_unshown_flip_gate(self);
    tt_own_increment(&self->unshownSpans);
    tt_unshown_flip_gate(self);
}

TT_QUICK bool tt_unshown_take_span(tt_own_thread *self) {
    for (uint32_t count; (count = __atomic_load_n(&self->unshownSpans, __ATOMIC_RELAXED));)
        if (TIMETRACE_LIKELY_(tt_own_replace(&self->unshownSpans, count, count - 1)))
            return true;
    return false;
}

/* Returns whether a TimeTrace_end() is to be left out. */
TT_QUICK bool tt_unshown_end_span(tt_own_thread *self) {
    if (!tt_unshown_take_span(self))
        return false;
    tt_signal_fence();
    uint64_t gate = self->gate ^ TT_GATE_FLIP;
    if (tt_unshown_would_open(gate) && !tt_unshown_is_due(self))
        self->gate = gate;
    tt_signal_fence();
    return true;
}

/* Whether a hit of the entry with this number needs nothing done at all. */
TT_QUICK bool tt_unshown_is_silent(uint32_t number) {
    return TIMETRACE_LIKELY_(number & TT_SITE_IS_SILENT) && TIMETRACE_LIKELY_(!tt_selection_is_ringing());
}

/* For a site that is off: leaves the hit out if it is the begin of a span, and says whether it did. */
TT_QUICK bool tt_unshown_skips_span(const struct TimeTraceDetail_site *site) {
    intptr_t place = tt_gate_likely_place();
    if (site->kind != TT_SITE_BEGIN || !place || tt_selection_is_ringing())
        return false;
    tt_unshown_begin_span(tt_unshown_thread(place));
    return true;
}

/* The library's own sites of the calls that end, enter and leave a request. Once a request has been switched
 * off, they count as off for good. */
extern struct TimeTraceDetail_typedSite tt_request_end_site __attribute__((visibility("hidden"))),
    tt_request_enter_site __attribute__((visibility("hidden"))),
    tt_request_leave_site __attribute__((visibility("hidden")));

/* Whether a hit of a site that is off has markers to record before or after it, and so needs the general
 * path. */
static inline bool tt_unshown_needs_markers(const tt_own_thread *self, uint32_t kind) {
    return tt_site_kind_changes_request(kind) &&
           (self->unshownSpans || self->unshownRequest == TT_UNSHOWN_ENTERED);
}

/* Takes a hit of a site that is off. Returns false if it must be recorded after all, since it ends, enters or
 * leaves a request that is on. */
bool tt_unshown_take_hit(tt_own_thread *self, uint32_t kind, const uint32_t *packed);

/* The same from outside the general path. Returns false too if the hit needs that. */
bool tt_unshown_takes_at_once(const struct TimeTraceDetail_site *site, const uint32_t *packed);

/* The markers that were due, in their order: the request's, then the spans'. */
struct tt_markers {
    struct TimeTraceDetail_site *request, *span; /* the first may be NULL */
    uint64_t id;
    uint32_t span_count;
};

struct tt_markers tt_unshown_take_markers(tt_own_thread *self);

#endif
