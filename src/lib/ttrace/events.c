#include "ttrace/events.h"

#include <stdlib.h>

#include "base/error.h"
#include "ttrace/sampled.h"
#include "ttrace/selections.h"
#include "ttrace/settle.h"
#include "ttrace/switches.h"
#include "ttrace/wait_events.h"

static const struct tt_site *add_site(struct tt_trace *trace, enum tt_event_kind kind, const char *name,
                                      const char *message) {
    return tt_trace_add_site(trace, kind, name, strlen(name),
                             tt_message_compile(message, strlen(message), 0));
}

int tt_built_in_sites_add(struct tt_trace *trace, struct tt_built_in_sites *sites) {
    static const char unknown[] = TT_UNDESCRIBED_SITE;
    bool has_all = (sites->unknown = add_site(trace, TT_EVENT_POINT, unknown, unknown)) &&
                   (sites->blocked = add_site(trace, TT_EVENT_OFF_CPU, "blocked", "blocked")) &&
                   (sites->preempted = add_site(trace, TT_EVENT_OFF_CPU, "preempted", "preempted")) &&
                   (sites->sample = add_site(trace, TT_EVENT_SAMPLE, "sample", "sample")) &&
                   (sites->end = add_site(trace, TT_EVENT_END, "end", ""));
    return has_all ? 0 : -ENOMEM;
}

int tt_built_in_sites_add_turn(struct tt_trace *trace, struct tt_built_in_sites *sites) {
    static const char name[] = "turn of the event loop";
    if (!(sites->turn = add_site(trace, TT_EVENT_REQUEST_BEGIN, name, name)))
        return -ENOMEM;
    trace->sites.items[sites->turn->index]->is_turn = true;
    trace->sites.items[sites->turn->end->index]->is_turn = true;
    return 0;
}

int tt_event_maker_update(struct tt_event_maker *maker) {
    size_t count = maker->index->threads.count;
    if (!tt_array_extend(&maker->threads, count))
        return -ENOMEM;
    for (size_t i = 0; i < count; i++) {
        const struct tt_indexed_thread *indexed = maker->index->threads.items[i];
        if (!maker->threads.items[i].thread)
            maker->threads.items[i] = (struct tt_merged_thread){indexed->described, indexed->thread,
                                                                .open_holes = indexed->holes_at_start};
    }
    return 0;
}

void tt_event_maker_free(struct tt_event_maker *maker) {
    for (size_t i = 0; i < maker->threads.count; i++)
        free(maker->threads.items[i].totals);
    free(maker->threads.items);
}

/* A layer that falls in a gap explains no step, and is not shown. */
static int make_off_cpu(const struct tt_event_maker *maker, struct tt_switch change, struct tt_event *event) {
    const struct tt_merged_thread *thread =
        change.thread ? &maker->threads.items[change.thread->place] : NULL;
    if (!thread || thread->gap || thread->open_holes > 0)
        return 0;
    tt_time time = tt_process_time(thread->described->process, change.off_cpu.from),
            end = tt_process_time(thread->described->process, change.off_cpu.to);
    *event = (struct tt_event){.time = time,
                               .site = change.is_preempted ? maker->sites.preempted : maker->sites.blocked,
                               .thread = thread->thread,
                               .arguments = (const uint8_t *)"",
                               .kind = TT_EVENT_OFF_CPU,
                               .flags = change.is_preempted ? TT_EVENT_PREEMPTED : 0,
                               .duration = end > time ? end - time : 0};
    return 1;
}

/* A sample is worth something by itself, so one in a gap is shown. It brings the gap forward, so that it
 * counts towards no span or request from before. */
static int make_sample(const struct tt_event_maker *maker, struct tt_sample sample, struct tt_event *event) {
    if (!sample.thread)
        return 0;
    const struct tt_merged_thread *thread = &maker->threads.items[sample.thread->place];
    *event = (struct tt_event){.time = tt_process_time(thread->described->process, sample.ticks),
                               .site = maker->sites.sample,
                               .thread = thread->thread,
                               .arguments = (const uint8_t *)"",
                               .kind = TT_EVENT_SAMPLE,
                               .flags = sample.is_kept ? TT_EVENT_KEPT : 0,
                               .gap = tt_described_is_companion(thread->described) ? TT_GAP_NONE
                                      : thread->gap                                ? thread->gap
                                      : thread->open_holes > 0                     ? TT_GAP_OVERWRITTEN
                                                                                   : TT_GAP_NONE,
                               .duration = (tt_time)sample.period_ns * TT_TIME_PER_NS,
                               .stack = sample.stack};
    return 1;
}

/* `words` start at the tag of a record in a thread's own block. */
static int make_layer(const struct tt_event_maker *maker, const struct tt_indexed_thread *thread,
                      const uint32_t *words, struct tt_event *event) {
    uint64_t ticks = tt_get_wide(words + 1);
    if (tt_tag_number(words[0]) == TT_RECORD_SAMPLE) {
        const struct tt_stack *stack = tt_frames_stack(&thread->described->frames, words[4]);
        bool is_kept = tt_tag_words(words[0]) > 5 && words[5];
        return make_sample(maker, (struct tt_sample){thread, ticks, words[3], stack, is_kept}, event);
    }
    return make_off_cpu(maker, (struct tt_switch){thread, {ticks, tt_get_wide(words + 3)}, words[5]}, event);
}

/* A companion has no events to carry its gaps, so its turns do. A wait is true whatever is missing around it.
 */
static int make_wait_or_turn(struct tt_event_maker *maker, const struct tt_entry *entry,
                             const uint32_t *words, const struct tt_item *item, struct tt_event *event) {
    struct tt_merged_thread *thread = &maker->threads.items[entry->thread->place];
    bool is_companion = tt_described_is_companion(thread->described);
    bool is_kept = is_companion && item->flags & TT_ITEM_KEPT;
    if (is_companion && thread->gap) {
        thread->has_lost_turns = true;
        thread->gap = TT_GAP_NONE;
    }
    if (tt_tag_number(words[0]) == TT_RECORD_WAIT)
        return tt_wait_event_make(&maker->index->descriptions, entry->thread, words,
                                  is_kept ? TT_WAIT_KEPT : 0, &maker->wait, event);
    /* The first turn came after this merge was opened. */
    if (!maker->sites.turn)
        return 0;
    uint32_t flags = (is_kept ? TT_TURN_KEPT : 0) | (thread->has_lost_turns ? TT_TURN_AFTER_GAP : 0);
    thread->has_lost_turns = false;
    tt_turn_event_make(maker->sites.turn, entry->thread, words, flags, event);
    return 1;
}

static bool is_wait_or_turn(uint32_t tag) {
    return tag & TT_TAG_RECORD &&
           (tt_tag_number(tag) == TT_RECORD_WAIT || tt_tag_number(tag) == TT_RECORD_TURN);
}

static void take_site(struct tt_event *event, const struct tt_site *site, const uint32_t *words) {
    event->site = site;
    event->kind = site->kind;
    tt_event_take_words(event, words);
}

/* For a site with strings, or an event that is damaged. */
static int take_rare_site(struct tt_event_maker *maker, const struct tt_entry *entry, const uint32_t *words,
                          struct tt_event *event) {
    const struct tt_numbered_site *found = tt_settled_site(entry->thread->described, tt_tag_number(words[0]));
    if (found && (!tt_kind_has_id(found->site->kind) || tt_tag_words(words[0]) >= 4)) {
        const struct tt_message *message = found->site->message;
        bool is_line = tt_message_is_verbatim(message);
        take_site(event, found->site, words);
        bool is_whole = tt_message_accepts(is_line ? TT_TYPE_STRING : tt_message_types(message),
                                           event->arguments, event->arguments_size);
        if (is_whole && is_line) {
            event->arguments_size = (event->arguments[0] | event->arguments[1] << 8) & TT_STRING_LENGTH;
            event->arguments += 2;
        }
        if (is_whole)
            return 0;
    }
    take_site(event, maker->sites.unknown, words);
    if (maker->has_noted_unknown)
        return 0;
    maker->has_noted_unknown = true;
    return tt_trace_note(maker->index->descriptions.trace, TT_NOTE_DAMAGE,
                         "%s: the messages of some events are missing or damaged", entry->store->name);
}

static int take_prefixes(struct tt_event_maker *maker, struct tt_merged_thread *thread,
                         const struct tt_block *block, const struct tt_item *item, struct tt_event *event) {
    event->overhead = 0;
    if (item->overhead_at)
        event->overhead = tt_time_round((double)tt_get_wide(block->words + item->overhead_at) *
                                        thread->described->process->time_per_tick);
    int has_counts = item->counts_at ? tt_counts_read(thread->described, &thread->totals,
                                                      block->words + item->counts_at, &maker->counts)
                                     : 0;
    event->counts = has_counts > 0 ? &maker->counts : NULL;
    return has_counts < 0 ? has_counts : 0;
}

int tt_event_make(struct tt_event_maker *maker, const struct tt_entry *entry, const struct tt_block *block,
                  const struct tt_item *item, bool is_last, tt_time key_time, struct tt_event *event) {
    const uint32_t *words = block->words + item->at;
    if (entry->kind == TT_ENTRY_SWITCHES)
        return make_off_cpu(maker, tt_switch_read(maker->index, words + 1), event);
    if (entry->kind == TT_ENTRY_SAMPLES)
        return make_sample(maker, tt_sampled_read(maker->index, entry, words + 1), event);

    struct tt_merged_thread *thread = &maker->threads.items[entry->thread->place];
    bool is_hidden = item->flags & TT_ITEM_HIDDEN;
    if (item->gap || thread->open_holes > 0 || is_hidden) {
        thread->gap = item->gap ? item->gap : TT_GAP_OVERWRITTEN;
        thread->open_holes -= !!(item->flags & TT_ITEM_ENDS_HOLE);
    }
    thread->open_holes += entry->opens_hole && is_last;
    if (is_hidden)
        return 0;
    if (is_wait_or_turn(words[0]))
        return make_wait_or_turn(maker, entry, words, item, event);
    if (words[0] & TT_TAG_RECORD)
        return make_layer(maker, entry->thread, words, event);

    event->thread = thread->thread;
    event->time =
        item->ticks == item->key ? key_time : tt_process_time(thread->described->process, item->ticks);
    event->flags = item->flags & TT_ITEM_KEPT ? TT_EVENT_KEPT : 0;
    const struct tt_site *site = tt_plain_site(maker, thread->described, words[0]);
    int status = site ? 0 : take_rare_site(maker, entry, words, event);
    if (site)
        take_site(event, site, words);
    event->gap = thread->gap;
    thread->gap = thread->open_holes > 0 ? TT_GAP_OVERWRITTEN : TT_GAP_NONE;
    status = status ? status : take_prefixes(maker, thread, block, item, event);
    return status ? status : 1;
}
