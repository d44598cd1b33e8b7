#include "read/requests.h"

#include <stdlib.h>

#include "base/assert.h"
#include "base/error.h"
#include "read/open_span.h"

struct tt_open_request {
    struct tt_request request;        /* first: events point here */
    struct tt_open_request *older;    /* with the same id; or the next free one */
    struct tt_strand first_strand;    /* most need no other */
    struct tt_open_request *around;   /* of a scope: where its thread goes back to */
    const struct tt_site *begin_site; /* even if its begin was hidden; NULL if it was only entered */
    uint32_t holders; /* threads and requests that point to it, and the map while it is open */
    bool is_open, is_in_doubt;
    uint64_t first_threads_gaps;
    tt_time left_at;
    TT_ARRAY(uint8_t) arguments;
};

#define EACH_STRAND(strand, open) \
    for (struct tt_strand * (strand) = &(open)->first_strand; (strand); (strand) = (strand)->next)

static struct tt_whereabouts *thread_of(const struct tt_requests *requests, const struct tt_thread *thread) {
    return &requests->threads.items[thread->index];
}

static struct tt_open_request *newest_with(const struct tt_requests *requests, uint64_t id) {
    return (struct tt_open_request *)(uintptr_t)tt_map_get(&requests->by_id, id);
}

static struct tt_open_request *hold(struct tt_open_request *open) {
    if (open)
        open->holders++;
    return open;
}

/* What is freed stays readable until the next request is opened, which is at a later event. */
static void release(struct tt_requests *requests, struct tt_open_request *open, struct tt_cut_spans *cut) {
    while (open && !--open->holders) {
        for (struct tt_strand *strand = &open->first_strand, *next; strand; strand = next) {
            TT_ASSERT(!strand->is_taken);
            next = strand->next;
            tt_spans_leave_behind(requests->spans, &strand->stack, cut);
            if (strand != &open->first_strand)
                free(strand);
        }
        open->older = requests->free;
        requests->free = open;
        open = open->around;
    }
}

static struct tt_open_request *open_request(struct tt_requests *requests, const struct tt_event *event) {
    struct tt_open_request *open =
        requests->free ? requests->free : (requests->free = calloc(1, sizeof *open));
    struct tt_open_request *older = newest_with(requests, event->key);
    if (!open || !tt_array_reserve(&open->arguments, event->arguments_size + 1) ||
        tt_map_set(&requests->by_id, event->key, (uintptr_t)open)) {
        requests->spans->status = tt_error_no_memory();
        return NULL;
    }
    requests->free = open->older;
    /* Field by field, for speed: see tt_spans_push(). */
    open->request = (struct tt_request){event->key, .thread = event->thread, .begin = event->time,
                                        .is_kept = event->flags & TT_EVENT_KEPT};
    open->older = older;
    open->first_strand = (struct tt_strand){.request = open};
    open->around = NULL;
    open->begin_site = NULL;
    open->holders = 1;
    open->is_open = true;
    open->is_in_doubt = false;
    open->first_threads_gaps = thread_of(requests, event->thread)->gaps;
    open->left_at = event->time;
    memcpy(open->arguments.items, event->arguments, open->arguments.count = event->arguments_size);
    return open;
}

/* Threads that are still in it keep their strands, so that their spans can end. */
static void close_request(struct tt_requests *requests, struct tt_open_request *open,
                          struct tt_cut_spans *cut) {
    struct tt_open_request *newer = newest_with(requests, open->request.id);
    if (newer != open) {
        while (newer->older != open)
            newer = newer->older;
        newer->older = open->older;
    } else if (!open->older) {
        tt_map_remove(&requests->by_id, open->request.id);
    } else if (tt_map_set(&requests->by_id, open->request.id, (uintptr_t)open->older)) {
        requests->spans->status = -ENOMEM;
    }
    open->is_open = false;
    EACH_STRAND(strand, open)
        if (strand->is_taken)
            requests->threads.items[strand->thread].request = NULL;
    release(requests, open, cut);
}

static bool is_queued(struct tt_open_request *open) {
    EACH_STRAND(strand, open)
        if (strand->is_taken)
            return false;
    return true;
}

static bool has_open_spans(struct tt_open_request *open) {
    EACH_STRAND(strand, open)
        if (strand->stack.size)
            return true;
    return false;
}

static void leave(struct tt_requests *requests, struct tt_whereabouts *thread, tt_time time) {
    struct tt_strand *strand = thread->strand;
    if (!strand)
        return;
    struct tt_open_request *open = strand->request;
    strand->is_taken = false;
    open->left_at = strand->left = time;
    thread->strand = NULL;
    thread->request = NULL;
    release(requests, thread->left, &thread->cut);
    thread->left = strand->stack.size ? hold(open) : NULL;
    /* With no begin, nothing but its spans needs it to be remembered. */
    if (open->is_open && !open->begin_site && is_queued(open) && !has_open_spans(open))
        close_request(requests, open, &thread->cut);
    release(requests, open, &thread->cut);
}

/* One that has spans open, else any that is not taken, else a new one. */
static struct tt_strand *choose_strand(struct tt_open_request *open) {
    struct tt_strand *chosen = NULL;
    EACH_STRAND(strand, open)
        if (!strand->is_taken && (!chosen || strand->stack.size > chosen->stack.size))
            chosen = strand;
    if (!chosen && (chosen = malloc(sizeof *chosen))) {
        *chosen = (struct tt_strand){.request = open, .next = open->first_strand.next};
        open->first_strand.next = chosen;
    }
    return chosen;
}

static void enter(struct tt_requests *requests, struct tt_open_request *open, const struct tt_event *event) {
    struct tt_whereabouts *thread = thread_of(requests, event->thread);
    if (thread->strand && thread->strand->request == open)
        return;
    hold(open);
    leave(requests, thread, event->time);
    if (!(thread->strand = choose_strand(open))) {
        requests->spans->status = tt_error_no_memory();
        release(requests, open, &thread->cut);
        return;
    }
    if (event->kind != TT_EVENT_REQUEST_END)
        thread->strand->entered = event->time;
    thread->strand->is_taken = true;
    thread->strand->thread = event->thread->index;
    thread->request = &open->request;
}

enum fit { NO_BEGIN = 1, OTHER_PROCESS, SAME_PROCESS, SAME_THREAD };

static enum fit fit_of(const struct tt_open_request *open, const struct tt_thread *thread) {
    return !open->begin_site                                  ? NO_BEGIN
           : open->request.thread == thread                   ? SAME_THREAD
           : open->request.thread->process == thread->process ? SAME_PROCESS
                                                              : OTHER_PROCESS;
}

static struct tt_open_request *find(struct tt_requests *requests, const struct tt_event *event) {
    struct tt_request *current = thread_of(requests, event->thread)->request;
    if (current && current->id == event->key)
        return (struct tt_open_request *)current;
    struct tt_open_request *newest = newest_with(requests, event->key), *best = newest;
    for (struct tt_open_request *open = newest; open; open = open->older)
        best = fit_of(open, event->thread) > fit_of(best, event->thread) ? open : best;
    for (struct tt_open_request *open = newest; open; open = open->older)
        if (open != best && open->begin_site && fit_of(open, event->thread) == fit_of(best, event->thread))
            open->is_in_doubt = best->is_in_doubt = true;
    return best;
}

/* A thread that begins an id again has given up on its earlier request, unless the new one is a scope inside
 * it. */
static void give_up_namesake(struct tt_requests *requests, const struct tt_event *begin) {
    struct tt_whereabouts *thread = thread_of(requests, begin->thread);
    for (struct tt_open_request *open = newest_with(requests, begin->key); open; open = open->older) {
        bool is_around =
            begin->site->is_scope && thread->request == &open->request && open->begin_site != begin->site;
        if (fit_of(open, begin->thread) == SAME_THREAD && !is_around) {
            close_request(requests, open, &thread->cut);
            return;
        }
    }
}

/* Across a gap, the end and the begin might belong to two uses of one id, even if both were kept. */
static void describe_end(struct tt_requests *requests, struct tt_open_request *open, struct tt_event *event) {
    event->flags |= TT_EVENT_ORPHAN;
    event->duration = 0;
    if (!open || !open->begin_site)
        return;
    struct tt_request *request = &open->request;
    event->site = open->begin_site->end;
    event->arguments = open->arguments.items;
    event->arguments_size = (uint32_t)open->arguments.count;
    request->has_gap |= thread_of(requests, request->thread)->gaps != open->first_threads_gaps;
    requests->in_doubt += open->is_in_doubt;
    if (request->site && !open->is_in_doubt && !request->has_gap) {
        event->flags &= ~TT_EVENT_ORPHAN;
        event->duration = event->time - request->begin;
    }
}

void tt_requests_describe(struct tt_requests *requests, struct tt_event *event) {
    if (event->kind == TT_EVENT_REQUEST_LEAVE)
        return;
    if (event->kind == TT_EVENT_REQUEST_BEGIN)
        give_up_namesake(requests, event);
    struct tt_open_request *open = event->kind == TT_EVENT_REQUEST_BEGIN ? NULL : find(requests, event);
    if (open && is_queued(open)) {
        struct tt_whereabouts *thread = thread_of(requests, event->thread);
        event->flags |= TT_EVENT_FROM_QUEUE;
        if (open->left_at > thread->latest_taken)
            thread->latest_taken = open->left_at;
        open->request.ready = thread->latest_taken;
    }
    if (event->kind == TT_EVENT_REQUEST_END)
        describe_end(requests, open, event);
    else if (!open)
        open = open_request(requests, event);
    event->request = open ? &open->request : NULL;
}

static void begin(struct tt_requests *requests, struct tt_open_request *open, const struct tt_event *event,
                  bool is_shown) {
    struct tt_open_request *current = (struct tt_open_request *)thread_of(requests, event->thread)->request;
    open->begin_site = event->site;
    open->request.site = is_shown ? event->site : NULL;
    /* One of the same site was more likely left by a longjmp than entered again by recursion. */
    if (event->site->is_scope && current && current->begin_site != event->site)
        open->around = hold(current);
    open->request.around = open->around ? &open->around->request : NULL;
    enter(requests, open, event);
}

static void end(struct tt_requests *requests, struct tt_open_request *open, const struct tt_event *event) {
    struct tt_whereabouts *thread = thread_of(requests, event->thread);
    bool was_inside = thread->request == &open->request;
    if (open->request.overhead > event->duration)
        open->request.overhead = event->duration > 0 ? event->duration : 0;
    close_request(requests, open, &thread->cut);
    if (was_inside && open->around && open->around->is_open)
        enter(requests, open->around, event);
    else if (was_inside)
        leave(requests, thread, event->time);
}

void tt_requests_follow(struct tt_requests *requests, struct tt_event *event, bool is_shown) {
    struct tt_open_request *open = (struct tt_open_request *)event->request;
    if (open && is_shown && event->flags & TT_EVENT_FROM_QUEUE) {
        tt_time wait = event->time > open->left_at ? event->time - open->left_at : 0;
        open->request.overhead =
            tt_time_add(open->request.overhead, event->overhead < wait ? event->overhead : wait);
    }
    if (event->kind == TT_EVENT_REQUEST_LEAVE)
        leave(requests, thread_of(requests, event->thread), event->time);
    else if (open && event->kind == TT_EVENT_REQUEST_BEGIN)
        begin(requests, open, event, is_shown);
    else if (open && event->kind == TT_EVENT_REQUEST_ENTER)
        enter(requests, open, event);
    else if (open)
        end(requests, open, event);
}

static bool find_key_in(struct tt_open_request *open, uint32_t key, struct tt_ending *ending) {
    EACH_STRAND(strand, open)
        if (tt_spans_find_key(&strand->stack, key, ending))
            return true;
    return false;
}

static bool find_plain_in(struct tt_open_request *open, struct tt_ending *ending) {
    EACH_STRAND(strand, open)
        if (tt_spans_find_plain(&strand->stack, ending))
            return true;
    return false;
}

/* A span of a request that has ended can be taken up by no other thread, so it is the likelier one. */
static bool find_plain(struct tt_whereabouts *thread, struct tt_ending *ending) {
    return tt_spans_find_plain(tt_whereabouts_stack(thread), ending) ||
           (thread->strand && find_plain_in(thread->strand->request, ending)) ||
           (thread->left && !thread->left->is_open && find_plain_in(thread->left, ending)) ||
           tt_spans_find_plain(&thread->own_stack, ending) ||
           (thread->left && find_plain_in(thread->left, ending));
}

bool tt_requests_find_span(struct tt_requests *requests, const struct tt_event *end,
                           struct tt_ending *ending) {
    struct tt_whereabouts *thread = thread_of(requests, end->thread);
    struct tt_span_stack *stack = tt_whereabouts_stack(thread);
    bool has_key = end->flags & TT_EVENT_HAS_KEY;
    uint32_t key = (uint32_t)end->key;
    if (has_key &&
        (tt_spans_find_key(stack, key, ending) || tt_spans_find_key(&thread->own_stack, key, ending) ||
         (thread->strand && find_key_in(thread->strand->request, key, ending)) ||
         (thread->left && find_key_in(thread->left, key, ending)) ||
         tt_spans_find_aside(requests->spans, end, ending)))
        return true;
    *ending = (struct tt_ending){0};
    if (stack->too_deep) {
        stack->too_deep--;
        return false;
    }
    /* A program may end a scope early and begin another span, which the scope's own end then closes. */
    if (has_key && (!thread->scopes_ended_early || end->site->begin))
        return false;
    thread->scopes_ended_early -= has_key;
    if (find_plain(thread, ending))
        return true;
    bool ends_scope = !has_key && tt_spans_find_innermost(stack, ending);
    thread->scopes_ended_early += ends_scope;
    return ends_scope;
}

static struct tt_open_span *span_around(struct tt_whereabouts *thread, const struct tt_strand *strand) {
    for (struct tt_open_request *around = strand->request->around; around; around = around->around)
        EACH_STRAND(other, around)
            if (other->thread == strand->thread && other->stack.innermost)
                return other->stack.innermost;
    return thread->own_stack.innermost;
}

/* A span that began before its request was last entered was suspended, so not all of it was here. Once the
 * thread has left the request, its later spans are credited by themselves. */
void tt_requests_credit(struct tt_whereabouts *thread, const struct tt_span_stack *stack,
                        const struct tt_event *end) {
    const struct tt_strand *strand = (const struct tt_strand *)stack;
    tt_time begin = end->span->begin;
    if (strand->thread != end->thread->index || begin < strand->entered)
        return;
    struct tt_open_span *outer = span_around(thread, strand);
    if (outer && begin >= outer->span.begin)
        outer->span.inner_time += (double)(strand->is_taken ? end->duration : strand->left - begin);
}

void tt_requests_break_off(struct tt_requests *requests, size_t index) {
    struct tt_whereabouts *thread = &requests->threads.items[index];
    if (thread->strand) {
        thread->strand->request->request.has_gap = true;
        tt_spans_break_off(requests->spans, &thread->strand->stack, &thread->cut);
        leave(requests, thread, thread->strand->request->left_at);
    }
    release(requests, thread->left, &thread->cut);
    tt_spans_break_off(requests->spans, &thread->own_stack, &thread->cut);
    thread->left = NULL;
    thread->scopes_ended_early = 0;
    thread->gaps++;
}

void tt_requests_free(struct tt_requests *requests) {
    struct tt_cut_spans cut = {0};
    for (size_t i = 0; i < requests->threads.count; i++) {
        tt_requests_break_off(requests, i);
        tt_spans_hand_out(requests->spans, &requests->threads.items[i].cut);
    }
    for (size_t i = 0; i < requests->by_id.capacity; i++) {
        for (struct tt_open_request *open = (void *)(uintptr_t)requests->by_id.entries[i].value, *older; open;
             open = older) {
            older = open->older;
            release(requests, open, &cut);
        }
    }
    tt_spans_hand_out(requests->spans, &cut);
    for (struct tt_open_request *open = requests->free, *next; open; open = next) {
        next = open->older;
        free(open->arguments.items);
        free(open);
    }
    tt_spans_free(requests->spans);
    tt_map_free(&requests->by_id);
    free(requests->threads.items);
    *requests = (struct tt_requests){.spans = requests->spans};
}
