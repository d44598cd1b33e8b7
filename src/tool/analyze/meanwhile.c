#include "analyze/meanwhile.h"

#include <math.h>
#include <stdlib.h>

#include "analyze/verdict.h"
#include "base/error.h"

#define MOST 0.5
#define FEW 0.25
/* Many spans get a chance to overlap by luck, so the bar is high. One that no typical request meets can pass
 * a lower one, or a single incident could never show anything. */
#define UNLIKELY_OVERLAP 1e-5
#define UNLIKELY_IF_UNSEEN 0.005
/* Of two spans that fit about as well, the inner says more. */
#define BONUS_PER_DEPTH 0.03
/* A thread is stuck in a step that fills this part of a wait. With shorter ones it is working through a
 * backlog. */
#define LONG 0.3

/* Whose steps or spans are counted against a window. */
enum role { TAKER, GIVER, BYSTANDER, ROLES };

enum { MOST_WINDOWS = 2 * TT_MOST_WATCHED + 2 };

/* A watched request, or its instance of the step with the most excess. */
struct window {
    tt_time start, end;
    tt_time ready;      /* from when it may have been waiting for `to` */
    tt_time latest_end; /* of this and all before it */
    const struct tt_thread *from, *to;
    double needed; /* to cover it in full: a slow request's excess, or else all its time */
    double weight;
    bool is_slow;
};

struct windows {
    struct window items[MOST_WINDOWS]; /* by their start */
    size_t count;
    double slow_weight, typical_count;
    size_t next; /* the last answer of first_window_after() */
};

/* What one name did in one role. */
struct tally {
    const struct tt_site *site;
    const struct tt_thread *thread; /* of the instance with the most cover */
    double most_cover;
    enum tt_company company;
    bool is_idle;
    double cover, long_cover, off_cpu; /* of slow windows, by their weight */
    double filled;                     /* as `cover`, but of their whole time */
    double typical_cover;
    uint64_t touched[MOST_WINDOWS / 64 + 1]; /* typical windows */
    uint32_t depth;
};

struct job {
    struct tt_slow *slow;
    struct windows wholes, waits;
    struct tt_map places; /* name and role -> place + 1 */
    TT_ARRAY(struct tally) tallies;
    TT_ARRAY(uint32_t) keys; /* of those */
    struct tt_holes holes;
};

static int compare_starts(const void *left, const void *right) {
    const struct window *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

/* A slow request's wait weighs by its part of the request. */
static void add_window(struct windows *windows, const struct tt_watched *watched, struct tt_watched_step span,
                       double usual) {
    double length = (double)(span.end - span.start);
    if (length <= 0 || windows->count == TT_COUNT(windows->items))
        return;
    struct window window = {span.start,    span.end,         span.ready, .from = span.from,
                            .to = span.to, .needed = length, .weight = 1};
    if (watched->is_slow) {
        window.is_slow = true;
        window.needed = fmax(length - usual, FEW * length);
        window.weight = watched->picks * length / fmax((double)(watched->end - watched->start), length);
    }
    windows->items[windows->count++] = window;
    *(watched->is_slow ? &windows->slow_weight : &windows->typical_count) += window.weight;
}

static void sort_windows(struct windows *windows) {
    struct window *items = windows->items;
    qsort(items, windows->count, sizeof *items, compare_starts);
    for (size_t i = 0; i < windows->count; i++)
        items[i].latest_end =
            i && items[i - 1].latest_end > items[i].end ? items[i - 1].latest_end : items[i].end;
}

/* A whole request is taken to be on the thread where its longest step ended. */
static void make_windows(struct job *job, const struct tt_classes *classes, bool has_top_step) {
    bool may_wait = false;
    for (size_t i = 0; i < classes->watched.count; i++) {
        const struct tt_watched *watched = &classes->watched.items[i];
        struct tt_watched_step longest = {0};
        for (size_t j = 0; j < watched->steps.count; j++) {
            struct tt_watched_step step = watched->steps.items[j];
            longest = step.end - step.start >= longest.end - longest.start ? step : longest;
            if (!has_top_step || step.key != job->slow->steps.items[job->slow->waiting].key)
                continue;
            add_window(&job->waits, watched, step, 0);
            may_wait |= watched->is_slow && step.may_wait;
        }
        add_window(&job->wholes, watched,
                   (struct tt_watched_step){0, watched->start, watched->end, NULL, longest.to, false,
                                            watched->start},
                   job->slow->typical);
    }
    job->waits.count = may_wait ? job->waits.count : 0;
    sort_windows(&job->wholes);
    sort_windows(&job->waits);
}

/* The first that may end after `time`. Times come nearly in order, so the search starts from the last answer.
 */
static inline size_t first_window_after(struct windows *windows, tt_time time) {
    size_t at = windows->next;
    while (at && windows->items[at - 1].latest_end > time)
        at--;
    while (at < windows->count && windows->items[at].latest_end <= time)
        at++;
    return windows->next = at;
}

/* The step that ends the wait is the wait itself. A typical request's own spans do count: a span that they
 * all have is as likely to be another victim as the culprit. */
static enum role role_of(const struct window *window, const struct tt_event *event, bool is_span) {
    if (is_span)
        return !window->is_slow || event->thread != window->to ? BYSTANDER : ROLES;
    if (event->thread == window->to)
        return event->time < window->end ? TAKER : ROLES;
    return event->thread == window->from ? GIVER : ROLES;
}

static struct tally *find_tally(struct job *job, const struct tt_event *event, enum role role) {
    const struct tt_site *site = role == BYSTANDER ? event->span->site : event->site;
    int name = tt_names_of(&job->slow->names, site, event->arguments, event->arguments_size);
    uint32_t key = (uint32_t)name * ROLES + role;
    size_t place = name < 0 ? 0 : tt_map_get(&job->places, key);
    if (place)
        return &job->tallies.items[place - 1];
    struct tally *tally = name >= 0 && tt_array_push(&job->keys) ? tt_array_push(&job->tallies) : NULL;
    if (!tally || tt_map_set(&job->places, key, job->tallies.count))
        return NULL;
    job->keys.items[job->keys.count - 1] = key;
    tally->site = site;
    return tally;
}

static bool takes_up_request(const struct tt_event *event) {
    return event->kind == TT_EVENT_REQUEST_ENTER || event->flags & TT_EVENT_FROM_QUEUE ||
           (event->kind == TT_EVENT_REQUEST_BEGIN && !event->site->is_scope);
}

/* Counts the step or the span that ends at the event against each window that it overlaps. */
static int count_activity(struct job *job, const struct tt_event *event, bool is_span) {
    struct windows *windows = is_span ? &job->wholes : &job->waits;
    tt_time length = is_span ? event->duration : event->step, start = event->time - length;
    for (size_t i = first_window_after(windows, start);
         i < windows->count && windows->items[i].start < event->time; i++) {
        const struct window *window = &windows->items[i];
        enum role role = role_of(window, event, is_span);
        tt_time first = role == TAKER ? window->ready : window->start;
        tt_time shared =
            (window->end < event->time ? window->end : event->time) - (first > start ? first : start);
        if (shared <= 0 || role == ROLES)
            continue;
        struct tally *tally = find_tally(job, event, role);
        if (!tally)
            return -ENOMEM;
        double cover = window->weight * fmin((double)shared / window->needed, 1);
        if (!window->is_slow) {
            tally->touched[i / 64] |= UINT64_C(1) << i % 64;
            tally->typical_cover += cover;
            continue;
        }
        tally->cover += cover;
        tally->filled += window->weight * (double)shared / (double)(window->end - window->start);
        tally->long_cover += cover >= LONG * window->weight ? cover : 0;
        tally->off_cpu += is_span ? 0 : cover * (double)event->off_cpu / (double)length;
        if (tally->thread && tally->thread != event->thread && tally->company != TT_WITH_OTHERS)
            tally->company = tt_threads_are_alike(tally->thread, event->thread) && *event->thread->name
                                 ? TT_WITH_NAMESAKES
                                 : TT_WITH_OTHERS;
        if (cover > tally->most_cover) {
            tally->is_idle = !is_span && takes_up_request(event);
            tally->most_cover = cover;
            tally->thread = event->thread;
            tally->depth = event->depth;
        }
    }
    return 0;
}

static int count_activities(struct job *job, struct tt_cursor *cursor) {
    int status = tt_cursor_start(cursor, 0);
    for (const struct tt_event *event; !status && (event = tt_cursor_next(cursor));) {
        status = tt_holes_see(&job->holes, event);
        if (!status && job->waits.count && event->flags & TT_EVENT_HAS_STEP)
            status = count_activity(job, event, false);
        /* A recursion counts once, as its outermost instance. */
        if (!status && tt_event_closes_span(event) && !event->span->mark)
            status = count_activity(job, event, true);
        if (tt_event_opens_span(event) && event->span->outer)
            event->span->mark = event->span->outer->name == event->span->name;
    }
    return status ? status : tt_cursor_status(cursor);
}

static struct tt_activity describe(const struct job *job, size_t place, const struct windows *windows) {
    const struct tally *tally = &job->tallies.items[place];
    return (struct tt_activity){
        .name = tt_names_text(&job->slow->names, job->keys.items[place] / ROLES),
        .site = tally->site,
        .thread = tally->thread,
        .company = tally->company,
        .key = tt_step_key(TT_STEP_EVENT, job->keys.items[place] / ROLES),
        .is_idle = tally->is_idle,
        .cover = fmin(tally->cover / windows->slow_weight, 1),
        .off_cpu = tally->thread->process->has_switches ? tally->off_cpu / tally->cover : NAN};
}

static bool is_in_hole(const struct job *job, const struct tt_thread *thread, const struct window *window) {
    for (size_t i = 0; i < job->holes.all.count; i++) {
        const struct tt_hole *hole = &job->holes.all.items[i];
        if (hole->thread == thread->index && hole->start < window->end && hole->end > window->start)
            return true;
    }
    return false;
}

/* Where the span's thread has lost its history, a typical request is no evidence that the span was absent.
 * With little evidence, the estimate leans towards a half. */
static void choose_overlap(struct job *job) {
    double best = 0;
    for (size_t place = 0; place < job->tallies.count; place++) {
        const struct tally *tally = &job->tallies.items[place];
        if (job->keys.items[place] % ROLES != BYSTANDER || !tally->thread ||
            tally->cover < MOST * job->wholes.slow_weight)
            continue;
        double known = 0, touched = 0;
        for (size_t i = 0; i < job->wholes.count; i++) {
            bool is_touched = tally->touched[i / 64] >> i % 64 & 1;
            touched += is_touched;
            known += !job->wholes.items[i].is_slow &&
                     (is_touched || !is_in_hole(job, tally->thread, &job->wholes.items[i]));
        }
        struct tt_activity span = describe(job, place, &job->wholes);
        double usual = (touched + 0.5) / (known + 1),
               score = span.cover - usual + BONUS_PER_DEPTH * fmin(tally->depth, 3);
        span.typical = known ? touched / known : 0;
        /* Long requests meet more of anything, so luck is judged by the part of their whole time. */
        double chance =
            tt_chance_of_share(tally->filled / job->wholes.slow_weight, usual, job->slow->incidents);
        if (usual <= FEW && chance < (touched ? UNLIKELY_OVERLAP : UNLIKELY_IF_UNSEEN) && score > best) {
            best = score;
            job->slow->overlap = span;
        }
    }
}

/* Where stalls from outside would fall: the step's part of typical waits, or of typical requests. */
static double usual_share(const struct job *job, size_t place) {
    const struct tt_slow *slow = job->slow;
    double share =
        job->waits.typical_count ? job->tallies.items[place].typical_cover / job->waits.typical_count : 0;
    double running = tt_typical_running_time(slow), in_step = 0;
    for (const struct tt_slow_step *step = slow->steps.items; step < slow->steps.items + slow->steps.count;
         step++) {
        in_step +=
            step->key == tt_step_key(TT_STEP_EVENT, job->keys.items[place] / ROLES) ? step->typical : 0;
    }
    return running > 0 ? fmax(share, in_step / running) : share;
}

/* The taker is asked first: the giver may only be idle until its next piece of work. */
static bool choose_awaited(struct job *job, enum role role) {
    const struct windows *waits = &job->waits;
    const struct tally *tallies = job->tallies.items;
    size_t best = SIZE_MAX;
    double busy = 0, idle = 0;
    for (size_t place = 0; place < job->tallies.count; place++) {
        if (job->keys.items[place] % ROLES != role || !tallies[place].thread)
            continue;
        busy += tallies[place].cover;
        idle += tallies[place].is_idle ? tallies[place].cover : 0;
        best = best == SIZE_MAX || tallies[place].cover > tallies[best].cover ? place : best;
    }
    if (best == SIZE_MAX || busy < MOST * waits->slow_weight)
        return false;
    struct tt_activity step = describe(job, best, waits);
    double stuck = fmin(tallies[best].long_cover / waits->slow_weight, 1);
    step.typical = usual_share(job, best);
    step.is_backlog = stuck < MOST;
    bool is_confirmed = role == TAKER && step.typical <= FEW && job->slow->overlap.name;
    bool is_evident =
        is_confirmed || tt_chance_of_share(stuck, step.typical, job->slow->incidents) < TT_UNLIKELY;
    if (step.is_backlog ? role == GIVER || idle > MOST * busy : !is_evident)
        return false;
    job->slow->awaited = step;
    return true;
}

static bool has_spans(const struct tt_trace *trace) {
    for (size_t i = 0; i < trace->sites.count; i++)
        if (trace->sites.items[i]->kind == TT_EVENT_BEGIN)
            return true;
    return false;
}

int tt_look_at_meanwhile(struct tt_slow *slow, const struct tt_classes *classes, struct tt_cursor *cursor) {
    if (slow->verdict < TT_SLOW_ORDINARY)
        return 0;
    struct job *job = calloc(1, sizeof *job);
    if (!job)
        return tt_error_no_memory();
    job->slow = slow;
    slow->waiting = slow->steps_named > 1 && slow->steps.items[0].kind != TT_STEP_QUEUE &&
                    slow->steps.items[1].kind == TT_STEP_QUEUE;
    make_windows(job, classes, slow->verdict >= TT_SLOW_LIKE_STALLS && slow->verdict != TT_SLOW_PREEMPTED);
    bool can_tell = job->waits.count || (cursor->trace->threads.count > 1 && has_spans(cursor->trace));
    int status = can_tell ? count_activities(job, cursor) : 0;
    if (!status) {
        choose_overlap(job);
        if (!choose_awaited(job, TAKER))
            choose_awaited(job, GIVER);
    }
    tt_map_free(&job->places);
    tt_holes_free(&job->holes);
    free(job->tallies.items);
    free(job->keys.items);
    free(job);
    return status;
}
