#include "launch/wanted.h"

#define EACH_REQUEST(request, wanted)                                       \
    for (__typeof__ (&(wanted)->requests[0])(request) = (wanted)->requests; \
         (request) < (wanted)->requests + (wanted)->used; (request)++)      \
        if ((request)->process)

static uint64_t length_of(const struct tt_wanted_request *request) {
    return (uint64_t)(request->to_ns - request->from_ns);
}

static bool overlaps(const struct tt_wanted_request *request, int64_t from_ns, int64_t to_ns) {
    return request->from_ns <= to_ns && from_ns <= request->to_ns;
}

static bool are_same(const struct tt_wanted_request *a, const struct tt_wanted_request *b) {
    return a->interval.from == b->interval.from && a->interval.to == b->interval.to;
}

uint64_t tt_wanted_standing(const struct tt_wanted *wanted, const struct tt_wanted_request *request) {
    uint64_t standing = tt_standing(length_of(request), wanted->longest_ns);
    return standing > request->window_standing ? standing : request->window_standing;
}

void tt_wanted_give_up(struct tt_wanted *wanted, struct tt_wanted_request *request) {
    struct tt_wanted_request gone = *request;
    request->process = 0;
    wanted->give_up(wanted, gone);
}

struct tt_wanted_request *tt_wanted_least(struct tt_wanted *wanted, uint32_t least_slots) {
    struct tt_wanted_request *least = NULL;
    uint64_t lowest = UINT64_MAX;
    EACH_REQUEST(request, wanted) {
        uint64_t standing =
            request->slot_count >= least_slots ? tt_wanted_standing(wanted, request) : UINT64_MAX;
        if (standing < lowest) {
            lowest = standing;
            least = request;
        }
    }
    return least;
}

static struct tt_wanted_request *find_place(struct tt_wanted *wanted, uint64_t standing) {
    for (uint32_t place = 0; place < wanted->used; place++)
        if (!wanted->requests[place].process)
            return &wanted->requests[place];
    if (wanted->used < TT_MOST_WANTED)
        return &wanted->requests[wanted->used++];
    struct tt_wanted_request *least = tt_wanted_least(wanted, 0);
    if (tt_wanted_standing(wanted, least) >= standing)
        return NULL;
    tt_wanted_give_up(wanted, least);
    return least;
}

static uint64_t standing_in_window(const struct tt_publication *publication,
                                   const struct tt_wanted_request *request) {
    uint64_t longest = 0;
    if (!tt_window_is_recent(request->interval.window, publication->window))
        return 0;
    for (const struct tt_wanted_request *other = publication->requests;
         other < publication->requests + publication->count; other++)
        if (other->interval.window == request->interval.window && length_of(other) > longest)
            longest = length_of(other);
    return tt_standing(length_of(request), longest);
}

static void take_in(struct tt_wanted *wanted, struct tt_wanted_request newcomer) {
    EACH_REQUEST(request, wanted) {
        if (request->process == newcomer.process && are_same(request, &newcomer)) {
            request->window_standing = newcomer.window_standing;
            return;
        }
    }
    if (length_of(&newcomer) > wanted->longest_ns)
        wanted->longest_ns = length_of(&newcomer);
    struct tt_wanted_request *place = find_place(wanted, tt_wanted_standing(wanted, &newcomer));
    if (place)
        *place = newcomer;
}

static bool was_displaced(const struct tt_wanted_request *request, const struct tt_publication *publication) {
    for (size_t i = 0; i < publication->count; i++)
        if (are_same(request, &publication->requests[i]))
            return false;
    return request->interval.resets != publication->resets ||
           tt_window_is_recent(request->interval.window, publication->window);
}

/* Newcomers come first, so that they can take over the blocks of those that they displace. */
void tt_wanted_update(struct tt_wanted *wanted, const struct tt_publication *publication,
                      int64_t whole_from_ns) {
    for (size_t i = 0; i < publication->count; i++) {
        const struct tt_wanted_request *published = &publication->requests[i];
        take_in(wanted,
                (struct tt_wanted_request){published->from_ns, published->to_ns, publication->process,
                                           published->interval, standing_in_window(publication, published),
                                           .is_cut = published->from_ns < whole_from_ns});
    }
    EACH_REQUEST(request, wanted) {
        if (request->process != publication->process)
            continue;
        if (was_displaced(request, publication))
            tt_wanted_give_up(wanted, request);
        else if (!tt_window_is_recent(request->interval.window, publication->window))
            request->window_standing = 0;
    }
}

void tt_wanted_close(struct tt_wanted *wanted, uint64_t process) {
    EACH_REQUEST(request, wanted) {
        if (request->process == process)
            request->window_standing = 0;
    }
}

struct tt_wanted_request *tt_wanted_during(struct tt_wanted *wanted, int64_t from_ns, int64_t to_ns) {
    struct tt_wanted_request *best = NULL;
    EACH_REQUEST(request, wanted) {
        if (overlaps(request, from_ns, to_ns) &&
            (!best || tt_wanted_standing(wanted, request) > tt_wanted_standing(wanted, best)))
            best = request;
    }
    return best;
}

void tt_wanted_cut(struct tt_wanted *wanted, int64_t from_ns, int64_t to_ns) {
    EACH_REQUEST(request, wanted) {
        request->is_cut |= overlaps(request, from_ns, to_ns);
    }
}

int64_t tt_wanted_next_start(const struct tt_wanted *wanted, int64_t after_ns) {
    int64_t first = INT64_MAX;
    EACH_REQUEST(request, wanted) {
        if (request->from_ns > after_ns && request->from_ns < first)
            first = request->from_ns;
    }
    return first;
}
