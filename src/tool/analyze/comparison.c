#include "analyze/comparison.h"

#include <math.h>
#include <stdlib.h>

#include "analyze/match.h"
#include "base/error.h"
#include "base/number.h"
#include "read/layer.h"

enum { TYPICAL, SLOW, MOST_WATCHED_STEPS = 64, MOST_HOPS = 8 };

struct counter_sum {
    double sum;
    uint64_t count;
};

struct class_sums {
    double time, off_cpu, preempted;
    uint64_t count;
};

struct step_sums {
    struct class_sums classes[2];
    struct counter_sum (*counters)[2]; /* by counter and class, or NULL */
    bool has_switches;
    double unwatched;    /* of the slow requests' time: its switches were dropped */
    double after_others; /* and this much ended just after another thread had left */
    uint32_t last_way;   /* its place plus one */
};

/* One way into a step: the events at its two ends. */
struct way {
    const struct tt_site *site, *before;
    uint32_t key;
    uint32_t event_name, hop;
    double excess;
};

struct job {
    struct tt_slow *slow;
    struct tt_classes *classes;
    TT_ARRAY(struct step_sums) sums; /* by key */
    struct tt_intern way_ids;
    TT_ARRAY(struct way) ways;
    struct tt_output scratch;
};

static int event_name_of(struct tt_names *names, const struct tt_request_step *step) {
    return step->kind == TT_STEP_EVENT ? tt_names_of_event(names, step->event)
                                       : tt_names_of(names, step->before, NULL, 0);
}

static uint32_t hop_of(const struct tt_request_step *step) {
    return step->kind != TT_STEP_QUEUE || step->hops < 2 ? 0
           : step->hops < MOST_HOPS                      ? step->hops
                                                         : MOST_HOPS;
}

/* The way to a server and the way back are different queues, even with no event between to name them. */
int tt_key_of_step(struct tt_names *names, const struct tt_request_step *step) {
    int name = event_name_of(names, step);
    if (name >= 0 && hop_of(step)) {
        char prefix[32];
        tt_snprintf(prefix, sizeof prefix, "queue %u after ", hop_of(step));
        name = tt_names_with_prefix(names, prefix, name);
    }
    return name < 0 ? name : (int)tt_step_key(step->kind, (uint32_t)name);
}

static int copy_event(struct job *job, const struct tt_request_step *step, uint32_t key) {
    struct tt_worst_request *worst =
        &job->slow->worst.items[tt_map_get(&job->classes->worst_places, step->number) - 1];
    bool is_left_unsaid = step->kind == TT_STEP_LEAVE && step->event->kind != TT_EVENT_REQUEST_LEAVE;
    const char *message =
        is_left_unsaid ? "(its thread takes up another request)" : tt_message_of(step->event, &job->scratch);
    struct tt_request_event *copy = message ? tt_array_push(&worst->events) : NULL;
    if (!copy)
        return -ENOMEM;
    *copy = (struct tt_request_event){.site = step->event->site,
                                      .thread = step->event->thread,
                                      .message = strdup(message),
                                      .key = key,
                                      .since = step->since,
                                      .step = step->step,
                                      .off_cpu = step->off_cpu,
                                      .typical = NAN,
                                      .depth = step->depth};
    job->slow->has_switches |= step->event->thread->process->has_switches;
    return copy->message ? 0 : tt_error_no_memory();
}

static tt_time length_of(const struct tt_watched_step *step) {
    return step->end - step->start;
}

/* Once there is no room for more, a step takes the place of the shortest. */
static int watch(struct job *job, const struct tt_request_step *step, uint32_t key) {
    struct tt_watched *watched =
        &job->classes->watched.items[tt_map_get(&job->classes->watched_places, step->number) - 1];
    struct tt_watched_step *steps = watched->steps.items, *place = NULL, *shortest = steps;
    watched->end = step->event->time;
    for (size_t i = 0; i < watched->steps.count; i++) {
        place = steps[i].key == key ? &steps[i] : place;
        shortest = length_of(&steps[i]) < length_of(shortest) ? &steps[i] : shortest;
    }
    if (!place &&
        !(place = watched->steps.count < MOST_WATCHED_STEPS ? tt_array_push(&watched->steps) : shortest))
        return -ENOMEM;
    if (!place->to || step->event->time - step->time_before > length_of(place))
        *place = (struct tt_watched_step){key,
                                          step->time_before,
                                          step->event->time,
                                          step->thread_before,
                                          step->event->thread,
                                          !step->is_threads_step &&
                                              !(step->is_concurrent && step->kind != TT_STEP_QUEUE),
                                          tt_request_step_ready(step)};
    return 0;
}

static struct way *find_way(struct job *job, struct step_sums *sums, const struct tt_request_step *step,
                            uint32_t key) {
    const struct tt_site *site = step->kind == TT_STEP_EVENT ? step->event->site : step->before;
    const struct tt_site *before = step->kind == TT_STEP_EVENT ? step->from : step->before;
    struct way *way = sums->last_way ? &job->ways.items[sums->last_way - 1] : NULL;
    if (way && way->site == site && way->before == before)
        return way;
    const uint32_t id[] = {key, site->index, before->index};
    int place = tt_intern_add(&job->way_ids, id, sizeof id),
        event_name = event_name_of(&job->slow->names, step);
    if (place < 0 || event_name < 0 || !(way = tt_array_at(&job->ways, place)))
        return NULL;
    *way = (struct way){site, before, key, (uint32_t)event_name, hop_of(step), way->excess};
    sums->last_way = (uint32_t)place + 1;
    return way;
}

static int add_to_class(struct step_sums *sums, int class, const struct tt_request_step *step) {
    sums->classes[class].time += (double)step->step;
    sums->classes[class].off_cpu += (double)step->off_cpu;
    sums->classes[class].preempted += (double)step->preempted;
    sums->classes[class].count++;
    if (!step->counts)
        return 0;
    if (!sums->counters && !(sums->counters = calloc(TT_EVENT_MAX_COUNTERS, sizeof *sums->counters)))
        return tt_error_no_memory();
    for (uint32_t left = step->counts->counted; left; left &= left - 1) {
        struct counter_sum *counter = &sums->counters[__builtin_ctz(left)][class];
        counter->sum += (double)step->counts->values[__builtin_ctz(left)];
        counter->count++;
    }
    return 0;
}

static int add_step(void *context, const struct tt_request_step *step) {
    struct job *job = context;
    struct tt_slow *slow = job->slow;
    uint8_t class = step->number < slow->found->count ? job->classes->by_request[step->number] : 0;
    class &= ~TT_NEARLY_TYPICAL;
    if (!class)
        return TT_SKIP_REQUEST;
    int key = step->before ? tt_key_of_step(&slow->names, step) : 0;
    if (key < 0 || (class & TT_WORST && copy_event(job, step, key)))
        return -ENOMEM;
    if (!(class & (TT_TYPICAL | TT_SLOW)) || !step->before)
        return 0;
    struct step_sums *sums = tt_array_at(&job->sums, key);
    struct way *way = sums ? find_way(job, sums, step, key) : NULL;
    if (!way || (class & TT_WATCHED && watch(job, step, key)) ||
        (class & TT_TYPICAL && add_to_class(sums, TYPICAL, step)) ||
        (class & TT_SLOW && add_to_class(sums, SLOW, step)))
        return -ENOMEM;
    way->excess += class & TT_SLOW ? (double)step->step / (double)slow->slow_count : 0;
    way->excess -= class & TT_TYPICAL ? (double)step->step / (double)slow->typical_count : 0;
    slow->has_concurrent_steps |= step->is_concurrent;
    sums->after_others += class & TT_SLOW && step->follows_other ? (double)step->step : 0;
    const struct tt_process *process = step->event->thread->process;
    sums->has_switches |= process->has_switches;
    if (class & TT_SLOW && tt_process_lacks(process, TT_LAYER_SWITCHES, step->time_before, step->event->time))
        sums->unwatched += (double)step->step;
    return 0;
}

/* Returns NULL when memory runs out. */
static const char *name_of(struct tt_slow *slow, const struct way *way) {
    static const char *const prefixes[] = {
        [TT_STEP_LEAVE] = "leave request after ", [TT_STEP_QUEUE] = "queue after "};
    const char *name = tt_names_text(&slow->names, way->key / TT_STEP_KINDS),
               *prefix = prefixes[way->key % TT_STEP_KINDS];
    char *text;
    if (!prefix || way->hop)
        return name;
    int length = asprintf(&text, "%s%s", prefix, name);
    int made = length < 0 ? tt_error_no_memory() : tt_intern_add(&slow->made_names, text, length);
    if (length >= 0)
        free(text);
    return made < 0 ? NULL : slow->made_names.keys.items[made].bytes;
}

/* Counts are known for only some instances of a step, and those stand for the rest. */
static double *mean_counts(const struct tt_slow *slow, const struct step_sums *sums,
                           const struct tt_slow_step *step) {
    const double times[] = {step->typical_count, step->slow_count};
    double *means = calloc(2 * slow->counters->keys.count + 1, sizeof *means);
    for (size_t i = 0; means && i < 2 * slow->counters->keys.count; i++) {
        struct counter_sum counter = sums->counters[i / 2][i % 2];
        means[i] = counter.count  ? counter.sum / (double)counter.count * times[i % 2]
                   : times[i % 2] ? NAN
                                  : 0;
    }
    return means;
}

static int describe_step(struct job *job, struct tt_slow_step *step, const struct way *way) {
    struct tt_slow *slow = job->slow;
    const struct step_sums *sums = &job->sums.items[way->key];
    const struct class_sums *typical = &sums->classes[TYPICAL], *slower = &sums->classes[SLOW];
    double typicals = (double)slow->typical_count, slows = (double)slow->slow_count,
           whole = slow->slow - slow->typical;
    double excess = slower->time / slows - typical->time / typicals;
    double unknown = sums->has_switches && sums->unwatched <= fabs(slower->time) / 10 ? 0 : NAN;
    *step = (struct tt_slow_step){.name = name_of(slow, way),
                                  .key = way->key,
                                  .kind = way->key % TT_STEP_KINDS,
                                  .site = way->site,
                                  .before = way->before,
                                  .event = tt_names_text(&slow->names, way->event_name),
                                  .hop = way->hop,
                                  .typical = typical->time / typicals,
                                  .slow = slower->time / slows,
                                  .excess = excess,
                                  .share = whole > 0 ? excess / whole : NAN,
                                  .off_cpu = unknown + slower->off_cpu / slows - typical->off_cpu / typicals,
                                  .preempted =
                                      unknown + slower->preempted / slows - typical->preempted / typicals,
                                  .typical_count = (double)typical->count / typicals,
                                  .slow_count = (double)slower->count / slows,
                                  .follows_others = sums->after_others > slower->time / 2};
    slow->has_switches |= sums->has_switches;
    if (sums->counters && !(step->counters = mean_counts(slow, sums, step)))
        return tt_error_no_memory();
    return step->name ? 0 : -ENOMEM;
}

/* By step, and then the way with the most excess first. */
static int compare_ways(const void *left, const void *right) {
    const struct way *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    if (a->excess != b->excess)
        return a->excess > b->excess ? -1 : 1;
    return a->site != b->site ? (a->site->index < b->site->index ? -1 : 1)
                              : (int)a->before->index - (int)b->before->index;
}

static int compare_steps(const void *left, const void *right) {
    const struct tt_slow_step *a = left, *b = right;
    if (a->excess != b->excess)
        return a->excess > b->excess ? -1 : 1;
    return a->site->name_index != b->site->name_index ? (a->site->name_index < b->site->name_index ? -1 : 1)
                                                      : (a->key > b->key) - (a->key < b->key);
}

static int rank_steps(struct job *job) {
    struct tt_slow *slow = job->slow;
    const struct way *ways = job->ways.items;
    if (!job->ways.count)
        return 0;
    qsort(job->ways.items, job->ways.count, sizeof *ways, compare_ways);
    for (size_t i = 0; i < job->ways.count; i++) {
        if (i && ways[i].key == ways[i - 1].key)
            continue;
        struct tt_slow_step *step = tt_array_push(&slow->steps);
        if (!step || describe_step(job, step, &ways[i]))
            return -ENOMEM;
    }
    qsort(slow->steps.items, slow->steps.count, sizeof *slow->steps.items, compare_steps);
    return 0;
}

static void compare_worst_with_typical(struct job *job) {
    for (size_t i = 0; i < job->slow->worst.count; i++) {
        struct tt_worst_request *worst = &job->slow->worst.items[i];
        for (size_t j = 1; j < worst->events.count; j++) {
            struct tt_request_event *event = &worst->events.items[j];
            const struct class_sums *sums =
                event->key < job->sums.count ? &job->sums.items[event->key].classes[TYPICAL] : NULL;
            if (sums && sums->count)
                event->typical = sums->time / (double)sums->count;
        }
    }
}

int tt_compare_steps(struct tt_slow *slow, struct tt_classes *classes, struct tt_cursor *cursor,
                     struct tt_latencies *found) {
    struct job job = {.slow = slow, .classes = classes};
    int status = tt_output_open_memory(&job.scratch);
    if (status)
        return status;
    status = tt_track_requests(cursor, &found->rule, &found->hindsight, add_step, &job);
    status = status ? status : rank_steps(&job);
    compare_worst_with_typical(&job);
    tt_output_close(&job.scratch);
    for (size_t i = 0; i < job.sums.count; i++)
        free(job.sums.items[i].counters);
    free(job.sums.items);
    free(job.ways.items);
    tt_intern_free(&job.way_ids);
    return status;
}
