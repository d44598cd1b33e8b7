#include "analyze/latencies.h"

#include <stdlib.h>

#include "analyze/absence.h"
#include "base/error.h"
#include "read/source.h"

/* A site's first argument is an id if at least three in four of its events meet an open request. On a thread
 * that neither starts nor ends any, a few such meetings prove nothing. */
enum { HITS_PER_MISS = 3, FEWEST_HITS = 3, MOST_NAMED = 5 };

struct job {
    struct tt_latencies *found;
    bool is_grouped, has_plain_spans;
};

static int add_request(struct job *job, const struct tt_request_step *step) {
    struct tt_latencies *found = job->found;
    int group = job->is_grouped ? tt_names_of_event(&found->names, step->event) : 0;
    if (group < 0 || tt_packed_add(&found->starts, step->start) || tt_packed_add(&found->latencies, 0) ||
        !tt_array_push(&found->hindsight.marks) || (job->is_grouped && !tt_array_push(&found->groups)))
        return -ENOMEM;
    if (job->is_grouped)
        found->groups.items[found->count] = (uint32_t)group;
    found->count++;
    found->has_wrapped |= step->event->thread->has_wrapped;
    job->has_plain_spans |= step->event->kind == TT_EVENT_BEGIN && !step->event->site->is_scope;
    return 0;
}

static int note_step(void *context, const struct tt_request_step *step) {
    struct job *job = context;
    struct tt_latencies *found = job->found;
    if (!step->before && add_request(job, step))
        return -ENOMEM;
    uint8_t *mark = &found->hindsight.marks.items[step->number];
    bool travels = step->kind == TT_STEP_QUEUE || found->rule.kind == TT_RULE_BY_ID;
    *mark |= (step->is_kept ? TT_MARK_KEPT : 0) | (travels ? TT_MARK_TRAVELS : 0);
    if (!step->is_last)
        return 0;
    *mark |= TT_MARK_FINISHED;
    if (found->rule.kind == TT_RULE_SPAN && step->event->flags & TT_EVENT_LATE)
        *mark |= TT_MARK_TANGLED;
    if (found->rule.kind == TT_RULE_OWN && step->event->request->has_gap)
        *mark |= TT_MARK_PARTIAL;
    return tt_packed_set(&found->latencies, step->number, step->since);
}

/* Returns how many sites turned out to have met requests only by chance, or -ENOMEM. */
static int find_unrelated_sites(struct tt_trace *trace, struct tt_hindsight *hindsight) {
    int count = 0;
    for (size_t i = 0; i < hindsight->id_uses.count; i++) {
        struct tt_id_use *use = &hindsight->id_uses.items[i];
        bool is_chance =
            use->hits < HITS_PER_MISS * use->misses || (use->hits < FEWEST_HITS && !use->is_on_known_thread);
        use->is_unrelated = is_chance && (use->hits || use->misses);
        if (!use->is_unrelated || !use->hits || count++ >= MOST_NAMED)
            continue;
        if (tt_trace_note(
                trace, TT_NOTE_INFO,
                "\"%.200s\" is taken to be no part of any request: its first argument was the id of an "
                "open one only %llu of %llu times",
                trace->sites.items[i]->name, (unsigned long long)use->hits,
                (unsigned long long)use->hits + use->misses))
            return -ENOMEM;
    }
    return count;
}

/* The recorder's own time in a request depends on which events are in it, so leaving some out takes a new
 * pass. */
static int gather(struct job *job, struct tt_cursor *cursor) {
    struct tt_latencies *found = job->found;
    int status = tt_track_requests(cursor, &found->rule, &found->hindsight, note_step, job);
    int unrelated = status ? status : find_unrelated_sites(cursor->trace, &found->hindsight);
    if (unrelated <= 0)
        return unrelated;
    struct tt_hindsight again = {.id_uses = found->hindsight.id_uses};
    found->hindsight.id_uses.items = NULL;
    tt_hindsight_free(&found->hindsight);
    found->hindsight = again;
    tt_packed_free(&found->starts);
    tt_packed_free(&found->latencies);
    found->count = found->groups.count = 0;
    return tt_track_requests(cursor, &found->rule, &found->hindsight, note_step, job);
}

/* A span that never ended holds no other, however many began after it. Outer ones have the lower numbers. */
static void mark_inner_spans(struct tt_hindsight *hindsight) {
    uint8_t *marks = hindsight->marks.items;
    for (size_t i = 0; i < hindsight->nestings.count; i += 2) {
        size_t inner = hindsight->nestings.items[i], outer = hindsight->nestings.items[i + 1];
        if (marks[outer] & (TT_MARK_FINISHED | TT_MARK_INNER) && !(marks[inner] & TT_MARK_TANGLED))
            marks[inner] |= TT_MARK_INNER;
    }
}

static void mark_partial(struct tt_latencies *found) {
    for (size_t i = 0; found->hindsight.holes.all.count && i < found->count; i++) {
        struct tt_latency request = tt_latencies_at(found, i);
        uint8_t *mark = &found->hindsight.marks.items[i];
        if (*mark & TT_MARK_TRAVELS && tt_holes_touch(&found->hindsight.holes, request.start,
                                                      tt_time_add(request.start, request.latency)))
            *mark |= TT_MARK_PARTIAL;
    }
}

int tt_latencies_find(struct tt_latencies *found, struct tt_cursor *cursor,
                      const struct tt_request_words *words, const struct tt_grouping *grouping) {
    *found = (struct tt_latencies){0};
    struct job job = {found, .is_grouped = grouping && (grouping->argument || grouping->by_line)};
    int status = tt_names_open(&found->names, cursor->trace, grouping);
    if (status || (status = tt_rule_choose(&found->rule, cursor, words)) || (status = gather(&job, cursor)) ||
        (status = tt_cursor_note_faults(cursor)))
        return status;
    found->has_unended_spans = cursor->has_unended_spans;
    found->has_misplaced_ends =
        cursor->has_misplaced_ends && job.has_plain_spans && found->rule.kind == TT_RULE_SPAN;
    mark_inner_spans(&found->hindsight);
    mark_partial(found);
    found->hindsight.has_marks = true;
    for (size_t i = 0; i < found->count; i++)
        if (found->hindsight.marks.items[i] & TT_MARK_FINISHED)
            return 0;
    return tt_explain_absence(cursor->trace, &found->rule.words, &found->hindsight);
}

void tt_latencies_free(struct tt_latencies *found) {
    tt_hindsight_free(&found->hindsight);
    tt_names_close(&found->names);
    tt_packed_free(&found->starts);
    tt_packed_free(&found->latencies);
    free(found->groups.items);
    *found = (struct tt_latencies){0};
}
