#include "report/episode.h"

#include <errno.h>
#include <stdlib.h>

struct job {
    struct tt_episode *episode;
    size_t number; /* of the request */
    tt_time grain;
    TT_ARRAY(tt_time) sampled_until; /* by thread */
};

static int add(tt_episode_stretches *stretches, struct tt_episode_stretch stretch) {
    if (!tt_array_reserve(stretches, stretches->count + 1) || !stretches->items)
        return -ENOMEM;
    stretches->items[stretches->count++] = stretch;
    return 0;
}

static tt_time overlap(tt_time from, tt_time to, tt_time other_from, tt_time other_to) {
    return tt_time_subtract(to < other_to ? to : other_to, from > other_from ? from : other_from);
}

/* Returns NULL when memory runs out. */
static const char *name_of(struct job *job, const struct tt_site *site, const struct tt_event *event) {
    int number = tt_names_of(&job->episode->names, site, event->arguments, event->arguments_size);
    return number < 0 ? NULL : tt_names_text(&job->episode->names, number);
}

/* Steps that are too short to see are joined, and then have no name. */
static int see_step(void *context, const struct tt_request_step *step) {
    struct job *job = context;
    struct tt_episode *episode = job->episode;
    if (step->number != job->number)
        return 0;
    if (step->is_last)
        episode->to = step->event->time;
    if (!step->before)
        return 0;
    struct tt_episode_stretch stretch = {step->kind == TT_STEP_QUEUE ? TT_STRETCH_QUEUE : TT_STRETCH_STEP,
                                         step->time_before, step->event->time, .thread = step->event->thread};
    struct tt_episode_stretch *last =
        episode->steps.count ? &episode->steps.items[episode->steps.count - 1] : NULL;
    bool is_short = stretch.to - stretch.from < job->grain;
    if (is_short && last && !last->name) {
        last->to = stretch.to;
        return 0;
    }
    const struct tt_site *site = step->event->site;
    bool is_only_step = !last && step->is_last && site->begin;
    if (!is_short && !(stretch.name = name_of(job, is_only_step ? site->begin : site, step->event)))
        return -ENOMEM;
    return add(&episode->steps, stretch);
}

/* A sample stands for the time around it, as far as that is not the previous sample's. */
static bool place_sample(struct job *job, const struct tt_event *sample, struct tt_episode_stretch *stretch) {
    tt_time *until = &job->sampled_until.items[sample->thread->index];
    tt_time reach = (sample->duration > job->grain ? sample->duration : job->grain) / 2;
    if (sample->time < job->episode->from || sample->time > job->episode->to || sample->time < *until)
        return false;
    stretch->from = sample->time - reach > *until ? sample->time - reach : *until;
    stretch->to = *until = tt_time_add(sample->time, reach);
    return true;
}

static int see_event(struct job *job, const struct tt_event *event) {
    struct tt_episode *episode = job->episode;
    struct tt_episode_stretch stretch = {.from = event->time,
                                         .to = tt_time_add(event->time, event->duration)};
    if (tt_event_closes_span(event)) {
        stretch = (struct tt_episode_stretch){TT_STRETCH_SPAN, tt_time_subtract(event->time, event->duration),
                                              event->time, .depth = event->depth};
    } else if (event->kind == TT_EVENT_SAMPLE) {
        stretch = (struct tt_episode_stretch){TT_STRETCH_SAMPLE, .stack = event->stack};
        return place_sample(job, event, &stretch)
                   ? add(&episode->threads.items[event->thread->index], stretch)
                   : 0;
    } else if (event->kind == TT_EVENT_WAIT) {
        stretch = (struct tt_episode_stretch){TT_STRETCH_WAIT,   stretch.from,          stretch.to,
                                              event->wait->call, .stack = event->stack, .wait = *event->wait};
    } else if (event->kind == TT_EVENT_OFF_CPU) {
        bool is_preempted = event->flags & TT_EVENT_PREEMPTED;
        stretch.kind = is_preempted ? TT_STRETCH_PREEMPTED : TT_STRETCH_BLOCKED;
        stretch.name = is_preempted ? "preempted" : "blocked";
    } else {
        return 0;
    }
    if (overlap(stretch.from, stretch.to, episode->from, episode->to) < job->grain)
        return 0;
    if (stretch.kind == TT_STRETCH_SPAN && !(stretch.name = name_of(job, event->span->site, event)))
        return -ENOMEM;
    return add(&episode->threads.items[event->thread->index], stretch);
}

static int gather(struct job *job, struct tt_cursor *cursor, struct tt_latencies *found) {
    int status = tt_cursor_start(cursor, TT_CURSOR_LAYERS | tt_rule_cursor_options(&found->rule));
    status = status ? status : tt_names_open(&job->episode->names, cursor->trace, NULL);
    struct tt_tracker *tracker =
        status ? NULL : tt_tracker_open(cursor->trace, &found->rule, &found->hindsight, see_step, job);
    if (!tracker)
        return status ? status : -ENOMEM;
    for (const struct tt_event *event; !status && (event = tt_cursor_next(cursor));) {
        status = tt_tracker_follow(tracker, event);
        status = status ? status : see_event(job, event);
    }
    tt_tracker_close(tracker);
    return status ? status : tt_cursor_status(cursor);
}

static void add_actor(struct tt_episode *episode, struct tt_actor actor, bool *is_listed) {
    if (!actor.thread || is_listed[actor.thread->index])
        return;
    is_listed[actor.thread->index] = true;
    actor.stretches = &episode->threads.items[actor.thread->index];
    if (episode->actor_count < TT_EPISODE_MOST_THREADS)
        episode->actors[episode->actor_count++] = actor;
    else
        episode->actors_left_out++;
}

/* How much of the wait held the request up: its thread then had the request, or was about to take it, or was
 * itself waited for. */
static tt_time time_held_up(const struct tt_episode *episode, const struct tt_actor *actor,
                            const struct tt_episode_stretch *wait) {
    if (actor->role == TT_ROLE_AWAITED)
        return overlap(wait->from, wait->to,
                       actor->wait->from > episode->from ? actor->wait->from : episode->from,
                       actor->wait->to < episode->to ? actor->wait->to : episode->to);
    tt_time sum = 0;
    for (const struct tt_episode_stretch *step = episode->steps.items;
         step < episode->steps.items + episode->steps.count; step++) {
        tt_time part = overlap(wait->from, wait->to, step->from, step->to);
        /* A thread that waits for work while the request is queued is idle, and holds nothing up. */
        bool counts = step->kind == TT_STRETCH_STEP || wait->wait.kind == TT_WAIT_LOCK;
        sum += step->thread == actor->thread && counts && part > 0 ? part : 0;
    }
    return sum;
}

/* Adds the threads that the actor waited for, the longest wait first. */
static void follow_waits(struct tt_episode *episode, const struct tt_actor *actor, tt_time grain,
                         bool *is_listed) {
    for (;;) {
        const struct tt_episode_stretch *longest = NULL;
        tt_time most = grain - 1;
        for (size_t i = 0; i < actor->stretches->count; i++) {
            const struct tt_episode_stretch *wait = &actor->stretches->items[i];
            tt_time time = wait->wait.other && !is_listed[wait->wait.other->index]
                               ? time_held_up(episode, actor, wait)
                               : 0;
            longest = time > most ? wait : longest;
            most = time > most ? time : most;
        }
        if (!longest)
            return;
        add_actor(episode,
                  (struct tt_actor){longest->wait.other, TT_ROLE_AWAITED, actor->thread, .wait = longest},
                  is_listed);
    }
}

static int cast(struct tt_episode *episode, const struct tt_slow *slow, tt_time grain) {
    bool *is_listed = calloc(episode->threads.count + 1, sizeof *is_listed);
    if (!is_listed)
        return -ENOMEM;
    for (size_t i = 0; i < episode->steps.count; i++)
        if (episode->steps.items[i].name)
            add_actor(episode, (struct tt_actor){episode->steps.items[i].thread, .role = TT_ROLE_RUNS_IT},
                      is_listed);
    if (!episode->actor_count && episode->steps.count)
        add_actor(episode, (struct tt_actor){episode->steps.items[0].thread, .role = TT_ROLE_RUNS_IT},
                  is_listed);
    for (size_t i = 0; i < episode->actor_count; i++)
        follow_waits(episode, &episode->actors[i], grain, is_listed);
    const struct tt_thread *other = slow->overlap.name ? slow->overlap.thread : NULL;
    if (other && episode->threads.items[other->index].count)
        add_actor(episode, (struct tt_actor){other, .role = TT_ROLE_MEANWHILE}, is_listed);
    free(is_listed);
    return 0;
}

int tt_episode_make(struct tt_episode *episode, struct tt_cursor *cursor, struct tt_latencies *found,
                    const struct tt_slow *slow) {
    *episode = (struct tt_episode){0};
    if (!slow->worst.count || slow->worst.items[0].request.latency <= 0)
        return 0;
    const struct tt_latency *worst = &slow->worst.items[0].request;
    struct job job = {episode, .grain = worst->latency / TT_EPISODE_GRAINS + 1};
    while (tt_latencies_at(found, job.number).start != worst->start ||
           tt_latencies_at(found, job.number).latency != worst->latency)
        job.number++;
    episode->from = worst->start;
    episode->to = TT_TIME_LIMIT; /* until its last event shows */
    size_t threads = cursor->trace->threads.count;
    int status = tt_array_extend(&episode->threads, threads) && tt_array_extend(&job.sampled_until, threads)
                     ? gather(&job, cursor, found)
                     : -ENOMEM;
    free(job.sampled_until.items);
    bool is_whole = episode->to > episode->from && episode->to != TT_TIME_LIMIT;
    return status || !is_whole ? status : cast(episode, slow, job.grain);
}

void tt_episode_free(struct tt_episode *episode) {
    for (size_t i = 0; i < episode->threads.count; i++)
        free(episode->threads.items[i].items);
    free(episode->threads.items);
    free(episode->steps.items);
    tt_names_close(&episode->names);
}
