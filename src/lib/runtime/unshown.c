#include "runtime/unshown.h"

#include "record/open_requests.h"
#include "record/sites.h"

#define WATCHED_SITE(site_kind)                                                           \
    {                                                                                     \
        .site = {.file = tt_selection_watched_file, .kind = (site_kind), .isLiteral = 1 } \
    }

struct TimeTraceDetail_typedSite tt_request_end_site = WATCHED_SITE(TT_SITE_REQUEST_END),
                                 tt_request_enter_site = WATCHED_SITE(TT_SITE_REQUEST_ENTER),
                                 tt_request_leave_site = WATCHED_SITE(TT_SITE_REQUEST_LEAVE);

static struct TimeTraceDetail_typedSite begin_marker = TT_OWN_SITE(TT_SITE_UNSHOWN_BEGIN, 0),
                                        enter_marker = TT_OWN_SITE(TT_SITE_UNSHOWN_ENTER, 0),
                                        leave_marker = TT_OWN_SITE(TT_SITE_UNSHOWN_LEAVE, 0),
                                        end_marker = TT_OWN_SITE(TT_SITE_UNSHOWN_END, 0);

/* Threads that race here each do all of it, so none goes on before it is done. */
static void watch_requests(void) {
    static bool is_done;
    if (TIMETRACE_LIKELY_(__atomic_load_n(&is_done, __ATOMIC_ACQUIRE)))
        return;
    tt_selection_watch_requests();
    tt_park_site(&tt_request_end_site.site);
    tt_park_site(&tt_request_enter_site.site);
    tt_park_site(&tt_request_leave_site.site);
    __atomic_store_n(&is_done, true, __ATOMIC_RELEASE);
}

static bool make_due(tt_own_thread *self, uint32_t state, uint64_t id) {
    self->unshownId = id;
    tt_signal_fence();
    self->unshownRequest = state;
    tt_unshown_flip_gate(self);
    return true;
}

/* A request may end on any thread, so the table of open requests says whether it is off. */
static bool end_request(tt_own_thread *self, uint64_t id) {
    if (!tt_open_requests_is_untimed(id))
        return false;

    if (self->unshownId != id)
        return true;
    /* With no marker yet, the reader has the thread in whatever request it was in before. */
    if (self->unshownRequest == TT_UNSHOWN_ENTER_DUE)
        return make_due(self, TT_UNSHOWN_LEAVE_DUE, id);
    return self->unshownRequest != TT_UNSHOWN_ENTERED || make_due(self, TT_UNSHOWN_END_DUE, id);
}

static bool enter_request(tt_own_thread *self, uint64_t id) {
    if (tt_open_requests_is_untimed(id))
        return make_due(self, TT_UNSHOWN_ENTER_DUE, id);
    self->unshownRequest = TT_UNSHOWN_NONE;
    return false;
}

bool tt_unshown_take_hit(tt_own_thread *self, uint32_t kind, const uint32_t *packed) {
    switch (kind) {
    case TT_SITE_BEGIN:
        tt_unshown_begin_span(self);
        return true;
    case TT_SITE_REQUEST_BEGIN:
        watch_requests();
        tt_open_requests_add_untimed(tt_get_wide(packed));
        return make_due(self, TT_UNSHOWN_ENTER_DUE, tt_get_wide(packed));
    case TT_SITE_REQUEST_END:
        return end_request(self, tt_get_wide(packed));
    case TT_SITE_REQUEST_ENTER:
        return enter_request(self, tt_get_wide(packed));
    case TT_SITE_REQUEST_LEAVE:
        return self->unshownRequest != TT_UNSHOWN_NONE && make_due(self, TT_UNSHOWN_LEAVE_DUE, 0);
    default:
        return true;
    }
}

bool tt_unshown_takes_at_once(const struct TimeTraceDetail_site *site, const uint32_t *packed) {
    tt_own_thread *self = tt_unshown_thread(tt_gate_place());
    return !tt_selection_is_ringing() && !tt_unshown_needs_markers(self, site->kind) &&
           tt_unshown_take_hit(self, site->kind, packed);
}

/* Spans that are due began after the request that is due, since a change of request first marks them. They
 * are taken first, so that a signal handler cannot mark them ahead of it. */
struct tt_markers tt_unshown_take_markers(tt_own_thread *self) {
    struct tt_markers markers = {.span = &begin_marker.site};
    while (tt_unshown_take_span(self))
        markers.span_count++;
    uint32_t state = __atomic_load_n(&self->unshownRequest, __ATOMIC_RELAXED);
    markers.id = self->unshownId;
    if (state > TT_UNSHOWN_ENTERED &&
        tt_own_replace(&self->unshownRequest, state,
                       state == TT_UNSHOWN_ENTER_DUE ? TT_UNSHOWN_ENTERED : TT_UNSHOWN_NONE))
        markers.request = state == TT_UNSHOWN_ENTER_DUE ? &enter_marker.site
                          : state == TT_UNSHOWN_END_DUE ? &end_marker.site
                                                        : &leave_marker.site;
    return markers;
}
