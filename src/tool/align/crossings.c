#include "align/crossings.h"

#include <errno.h>
#include <stdlib.h>

/* A request's marks on one clock. Their lengths can be compared before the clocks are aligned. */
struct stay {
    const struct tt_id_mark *first, *last;
    const struct tt_id_mark *begin, *end; /* or NULL */
    bool is_reused;
};

struct request {
    TT_ARRAY(struct stay) stays;
    const struct stay *origin;    /* where it began */
    const struct tt_id_mark *end; /* or NULL */
};

static tt_time length_of(const struct stay *stay) {
    return stay->last->time - stay->first->time;
}

static bool are_one_request(const struct tt_id_mark *a, const struct tt_id_mark *b) {
    return a->id == b->id && a->is_argument == b->is_argument;
}

static int find_stays(struct request *request, const struct tt_id_mark *first, const struct tt_id_mark *end) {
    struct stay *stay = NULL;
    request->stays.count = 0;
    for (const struct tt_id_mark *mark = first; mark < end; mark++) {
        if (!stay || mark->clock != stay->first->clock) {
            if (!(stay = tt_array_push(&request->stays)))
                return -ENOMEM;
            stay->first = mark;
        }
        stay->is_reused |= mark->role == TT_ID_BEGIN && (stay->begin || stay->end);
        stay->is_reused |= mark->role == TT_ID_END && stay->end;
        if (mark->role == TT_ID_BEGIN)
            stay->first = stay->begin = mark;
        if (!stay->end)
            stay->last = mark;
        if (mark->role == TT_ID_END)
            stay->end = mark;
    }
    return 0;
}

/* A server may begin a request of its own with the caller's id; the caller's is the longer. With a begin or
 * an end of those missing, there is no telling which is which. Returns whether it found the origin. */
static bool find_origin(struct request *request, bool has_roles) {
    size_t begins = 0, ends = 0, whole = 0;
    request->origin = NULL;
    request->end = NULL;
    for (const struct stay *stay = request->stays.items; stay < request->stays.items + request->stays.count;
         stay++) {
        begins += stay->begin != NULL;
        ends += stay->end != NULL;
        whole += stay->begin && stay->end;
        if (stay->end)
            request->end = stay->end;
        if ((stay->begin || !has_roles) && (!request->origin || length_of(stay) > length_of(request->origin)))
            request->origin = stay;
    }
    if (!request->origin)
        return false;
    if (request->origin->end || !has_roles)
        request->end = request->origin->last;
    return has_roles ? (begins <= 1 && ends <= 1) || (whole == begins && whole == ends)
                     : length_of(request->origin) > 0;
}

static bool may_be_away(const struct tt_id_mark *before, const struct tt_id_mark *after) {
    return before->role != TT_ID_ENTER && after->role != TT_ID_LEAVE;
}

static bool could_wait_for(const struct stay *stay, const struct stay *visit) {
    for (const struct tt_id_mark *mark = stay->first; mark < stay->last; mark++)
        if (may_be_away(mark, mark + 1) && mark[1].time - mark->time >= length_of(visit))
            return length_of(stay) > length_of(visit);
    return false;
}

/* The shortest stay that could have waited for the visit, or NULL. */
static const struct stay *find_caller(const struct request *request, const struct stay *visit) {
    const struct stay *caller = NULL;
    for (size_t i = 0; i < request->stays.count; i++) {
        const struct stay *stay = &request->stays.items[i];
        if (could_wait_for(stay, visit) && (!caller || length_of(stay) < length_of(caller)))
            caller = stay;
    }
    return caller;
}

/* A wait that is too short for the visit is given too, since that is what shows a guess to be wrong. */
static int add_guesses(const struct stay *caller, const struct stay *visit, struct tt_crossing_sink *sink) {
    int guess = 0;
    for (const struct tt_id_mark *mark = caller->first; mark < caller->last && guess < TT_MOST_GUESSES;
         mark++) {
        if (!may_be_away(mark, mark + 1))
            continue;
        if (sink->add(sink, mark, visit->first, guess) || sink->add(sink, visit->last, mark + 1, guess))
            return -ENOMEM;
        guess++;
    }
    return 0;
}

static int add_visit(const struct request *request, const struct stay *visit, struct tt_crossing_sink *sink) {
    const struct stay *origin = request->origin;
    const struct tt_id_mark *end = request->end;
    bool returns = end && end->clock == origin->first->clock,
         goes_on = end && end->clock != visit->first->clock;
    /* Some unrelated event has an argument that equals the id. */
    if (visit->first->is_argument && returns && length_of(visit) > length_of(origin))
        return 0;
    if (sink->add(sink, origin->first, visit->first, TT_CROSSING_CERTAIN) ||
        (goes_on && sink->add(sink, visit->first, end, TT_CROSSING_CERTAIN)))
        return -ENOMEM;
    const struct stay *caller = returns ? find_caller(request, visit) : NULL;
    if (caller)
        return add_guesses(caller, visit, sink);
    return goes_on ? sink->add(sink, visit->last, end, 0) : 0;
}

static int add_request(struct request *request, bool has_roles, struct tt_crossing_sink *sink) {
    for (size_t i = 0; i < request->stays.count; i++) {
        if (request->stays.items[i].is_reused) {
            sink->reused++;
            return 0;
        }
    }
    if (!find_origin(request, has_roles))
        return 0;
    int status = 0;
    for (size_t i = 0; !status && i < request->stays.count; i++)
        if (&request->stays.items[i] != request->origin)
            status = add_visit(request, &request->stays.items[i], sink);
    return status;
}

int tt_crossings_find(const struct tt_marks *marks, struct tt_crossing_sink *sink) {
    const struct tt_id_mark *all = marks->all.items;
    struct request request = {0};
    int status = 0;
    for (size_t first = 0, end; !status && first < marks->all.count; first = end) {
        for (end = first + 1; end < marks->all.count && are_one_request(&all[first], &all[end]);)
            end++;
        if (all[first].clock != all[end - 1].clock &&
            !(status = find_stays(&request, all + first, all + end)))
            status = add_request(&request, !all[first].is_argument || marks->has_ends, sink);
    }
    free(request.stays.items);
    return status;
}
