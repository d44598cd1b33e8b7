#include "ttrace/survey.h"

#include <stdlib.h>

#include "base/assert.h"
#include "base/error.h"
#include "base/number.h"
#include "ttrace/companions.h"
#include "ttrace/kept.h"
#include "ttrace/wall_points.h"

enum { BLOCKS_PER_PROGRESS = 256 };

/* What is gathered over one thread's new blocks. */
struct findings {
    struct tt_indexed_thread *thread;
    uint64_t event_count;
    bool has_wrapped, has_kept;
    uint64_t history_ticks; /* if it has wrapped: where its unbroken history starts */
};

static struct tt_entry *entry_at(const struct tt_survey *survey, uint32_t place_plus_one) {
    return place_plus_one ? &survey->entries->items[place_plus_one - 1] : NULL;
}

static enum tt_gap gap_between(const struct tt_entry *previous, const struct tt_entry *entry) {
    if (entry->flags & TT_BLOCK_FIRST)
        return previous ? TT_GAP_RESET : TT_GAP_NONE;
    if (previous && previous->sequence + 1 == entry->sequence && previous->flags & TT_BLOCK_SEALED)
        return TT_GAP_NONE;
    return entry->store->is_damaged ? TT_GAP_DAMAGED : TT_GAP_OVERWRITTEN;
}

static int take_facts(struct tt_survey *survey, struct tt_indexed_thread *thread,
                      const struct tt_block_facts *facts) {
    const struct tt_block *block = &survey->block;
    thread->tid = block->tid;
    survey->trace->has_turns |= facts->has_turns;
    double rate = thread->described->process->clock.ticks_per_second;
    double step_back_ns = (double)facts->longest_step_back * (rate > 0 ? 1e9 / rate : 1);
    if (step_back_ns > survey->totals->longest_step_back_ns)
        survey->totals->longest_step_back_ns = step_back_ns;
    survey->totals->damaged_blocks += facts->is_damaged;

    if (tt_wall_points_read(thread->described, block, facts->clocks_end))
        return -ENOMEM;

    bool has_later_name = thread->name && *thread->name && tt_is_earlier(block->opened, thread->named_at);
    if (!facts->name || has_later_name)
        return 0;
    size_t length = facts->name_length < TT_MAX_THREAD_NAME ? facts->name_length : TT_MAX_THREAD_NAME;
    thread->named_at = block->opened;
    return (thread->name = tt_trace_string(survey->trace, facts->name, length)) ? 0 : -ENOMEM;
}

static void take_item(struct findings *findings, struct tt_entry *entry, const struct tt_item *item) {
    struct tt_indexed_thread *thread = findings->thread;
    if (tt_is_earlier(item->key, entry->first_key))
        entry->first_key = item->key;
    if (item->flags & TT_ITEM_HIDDEN)
        return;
    bool is_first = !thread->thread && !findings->event_count;
    if (is_first || tt_is_earlier(item->key, thread->first_ticks))
        thread->first_ticks = item->key;
    if (is_first || tt_is_earlier(thread->last_ticks, item->key))
        thread->last_ticks = item->key;
    findings->has_kept |= item->flags & TT_ITEM_KEPT;
    findings->event_count++;
}

static void take_items(struct findings *findings, struct tt_entry *entry, const struct tt_item *items,
                       uint32_t left_out) {
    entry->first_key = items[0].key;
    for (uint32_t i = 0; i < entry->item_count - left_out; i++)
        take_item(findings, entry, &items[i]);
    findings->event_count += left_out;
}

static int add_hole_start(struct tt_survey *survey, struct tt_indexed_thread *thread, uint64_t ticks) {
    struct tt_entry *start = tt_array_push(&survey->hole_starts);
    if (start)
        *start = (struct tt_entry){
            .kind = TT_ENTRY_HOLE_START, .thread = thread, .first_key = ticks, .item_count = 1};
    return start ? 0 : -ENOMEM;
}

/* The hole before `entry` starts after its ring's last event, or failing that when the ring was started. */
static int open_hole(struct tt_survey *survey, const struct tt_indexed_ring *ring,
                     const struct tt_entry *entry, const struct tt_block_facts *facts) {
    if (ring->last_with_events > survey->first_new)
        entry_at(survey, ring->last_with_events)->opens_hole = true;
    else if (ring->last_with_events)
        return add_hole_start(survey, entry->thread, entry->position.previous);
    else if (facts->has_ring_start)
        return add_hole_start(survey, entry->thread, facts->ring_start);
    else if (entry->thread->thread)
        return add_hole_start(survey, entry->thread, entry->first_key);
    else
        entry->thread->holes_at_start++;
    return 0;
}

static void see_whether_wrapped(const struct tt_survey *survey, struct findings *findings,
                                const struct tt_indexed_ring *ring, const struct tt_entry *entry) {
    const struct tt_entry *before = entry_at(survey, ring->last_with_events);
    bool follows_kept = before && before->flags & TT_BLOCK_KEPT;
    bool history_starts =
        (ring->gap == TT_GAP_OVERWRITTEN || follows_kept) && !(entry->flags & TT_BLOCK_KEPT);
    if (!history_starts)
        return;
    survey->totals->holes_inside += before && !follows_kept;
    if (!findings->has_wrapped || tt_is_earlier(findings->history_ticks, entry->first_key))
        findings->history_ticks = entry->first_key;
    findings->has_wrapped = true;
}

static int follow_companion(struct tt_survey *survey, struct tt_indexed_ring *ring,
                            const struct tt_entry *entry) {
    if (!tt_described_is_companion(entry->thread->described))
        return 0;
    struct tt_interval hole = {ring->last_ticks, entry->first_key};
    ring->last_ticks = entry->thread->last_ticks;
    return ring->gap ? tt_companions_add_lapse(survey->descriptions, entry->thread->described, hole) : 0;
}

/* Puts the entry's block in survey->block, abridged unless `needs_every_item`. Returns how many events that
 * leaves out, or -errno. */
static int get_block(struct tt_survey *survey, const struct tt_entry *entry, bool needs_every_item) {
    if (entry->abridgement && !needs_every_item)
        return (int)tt_abridgements_get(survey->abridgements, entry->abridgement, &survey->block);
    struct tt_abridgement abridgement;
    int status = tt_entry_fetch(entry, &survey->block);
    if (status || needs_every_item || !tt_abridge(&survey->block, &abridgement))
        return status;
    memcpy(&survey->block, abridgement.block, abridgement.size);
    return (int)abridgement.left_out;
}

static int survey_block(struct tt_survey *survey, struct findings *findings, struct tt_indexed_ring *ring,
                        struct tt_entry *entry) {
    const struct tt_entry *last = entry_at(survey, ring->last);
    bool has_grown = last && entry->sequence == last->sequence && entry->place.used >= last->place.used;
    /* Its time has passed. If it was missing, the gap that was marked for it stands. */
    if (last && entry->sequence <= last->sequence && !has_grown)
        return 0;
    int left_out = get_block(survey, entry, has_grown);
    if (left_out < 0)
        return left_out;
    tt_thread_raise_block(findings->thread, &survey->block);
    if (has_grown) {
        ring->position = last->position;
        entry->items_skipped = last->items_skipped + last->item_count;
    } else if (!ring->gap) {
        ring->gap = gap_between(last, entry);
    }
    if (!last)
        ring->position.latest = survey->block.opened;
    entry->thread = findings->thread;
    entry->gap_before = ring->gap;
    entry->position = ring->position;
    ring->last = (uint32_t)(entry - survey->entries->items) + 1;

    struct tt_block_facts facts;
    uint32_t count =
        tt_decode_block(&survey->block, entry, &ring->position, survey->items, &facts) + left_out;
    entry->item_count = count > entry->items_skipped ? count - entry->items_skipped : 0;
    int status = take_facts(survey, findings->thread, &facts);
    if (!status && entry->item_count) {
        take_items(findings, entry, survey->items + entry->items_skipped, left_out);
        if (facts.has_waits && tt_is_earlier(findings->thread->last_ticks, facts.waits_end))
            findings->thread->last_ticks = facts.waits_end;
        status = ring->gap ? open_hole(survey, ring, entry, &facts) : 0;
        status = status ? status : follow_companion(survey, ring, entry);
        see_whether_wrapped(survey, findings, ring, entry);
        ring->last_with_events = ring->last;
        ring->gap = TT_GAP_NONE;
    }
    if (facts.is_damaged)
        ring->gap = TT_GAP_DAMAGED;
    return status;
}

/* New entries come ring by ring, so the ring in hand is kept at the front. */
static struct tt_indexed_ring *find_ring(struct tt_indexed_thread *thread, uint32_t number, bool may_be_old) {
    for (struct tt_indexed_ring *ring = thread->rings; ring; ring = may_be_old ? ring->next : NULL)
        if (ring->number == number)
            return ring;
    struct tt_indexed_ring *ring = malloc(sizeof *ring);
    if (ring) {
        *ring = (struct tt_indexed_ring){.next = thread->rings, .number = number};
        thread->rings = ring;
    }
    return ring;
}

static int tell_trace(struct tt_survey *survey, const struct findings *findings) {
    struct tt_indexed_thread *indexed = findings->thread;
    struct tt_process *process = indexed->described->process;
    if (!indexed->thread && tt_companions_add_thread(survey->descriptions, indexed))
        return -ENOMEM;
    struct tt_thread *thread = indexed->thread;
    bool is_companion = tt_described_is_companion(indexed->described);
    /* The program's own name for a thread is better than the kernel's. */
    if (indexed->name && !(is_companion && *thread->name))
        thread->name = indexed->name;
    thread->tid = indexed->tid;
    if (findings->has_wrapped && is_companion) {
        survey->totals->threads_without_old_waits += !indexed->has_lost_waits;
        indexed->has_lost_waits = true;
    } else if (findings->has_wrapped) {
        survey->totals->wrapped_threads += !thread->has_wrapped;
        thread->has_wrapped = true;
        thread->history_ticks = findings->history_ticks;
    }
    survey->totals->keeping_threads += findings->has_kept && !indexed->has_kept;
    indexed->has_kept |= findings->has_kept;
    if (!process->has_events || tt_is_earlier(indexed->first_ticks, process->first_ticks))
        process->first_ticks = indexed->first_ticks;
    process->has_events = true;
    survey->trace->event_count += findings->event_count;
    return 0;
}

int tt_survey_thread(struct tt_survey *survey, struct tt_indexed_thread *thread, struct tt_entry *first,
                     const struct tt_entry *end) {
    struct tt_trace *trace = survey->trace;
    struct findings findings = {.thread = thread};
    bool has_old_rings = thread->rings;
    int status = thread->is_kept_combined ? 0 : tt_kept_find(thread, first, end, &survey->block);
    for (struct tt_entry *entry = first; entry < end && !status; entry++) {
        TT_ASSERT(entry == first || entry[-1].ring < entry->ring || entry[-1].sequence <= entry->sequence);
        struct tt_indexed_ring *ring = find_ring(thread, entry->ring, has_old_rings);
        status = ring ? survey_block(survey, &findings, ring, entry) : tt_error_no_memory();
        size_t place = entry - survey->entries->items;
        if (trace->progress && place % BLOCKS_PER_PROGRESS == 0)
            trace->progress(trace->progress_context, "indexing", place, survey->entries->count);
    }
    return status || !findings.event_count ? status : tell_trace(survey, &findings);
}

int tt_survey_add_notes(const struct tt_survey *survey, const struct tt_descriptions *descriptions) {
    const char *name = descriptions->name;
    struct tt_trace *trace = survey->trace;
    const struct tt_survey_totals *totals = survey->totals;
    char text[TT_NUMBER_ROOM];
    int status = 0;
    if (totals->wrapped_threads && !descriptions->has_dropped)
        status = tt_trace_note(trace, TT_NOTE_LOSS,
                               "older events of %zu thread%s were overwritten; raise TIMETRACE_RING or use "
                               "`timetrace run --stream` to keep more",
                               totals->wrapped_threads, totals->wrapped_threads == 1 ? "" : "s");
    if (!status && totals->threads_without_old_waits)
        status = tt_trace_note(
            trace, TT_NOTE_LOSS,
            "older waits and turns of %zu thread%s were overwritten; `timetrace run` keeps "
            "more with --ring, and all with --stream",
            totals->threads_without_old_waits, totals->threads_without_old_waits == 1 ? "" : "s");
    if (!status && totals->holes_inside)
        status = tt_trace_note(
            trace, TT_NOTE_LOSS,
            "events were overwritten before they could be copied in %zu place%s, each marked as a gap",
            totals->holes_inside, totals->holes_inside == 1 ? "" : "s");
    if (!status && totals->keeping_threads)
        status = tt_trace_note(
            trace, TT_NOTE_INFO,
            "slow intervals were kept from before the rings wrapped; statistics leave them out");
    if (!status && totals->damaged_blocks)
        status = tt_trace_note(trace, TT_NOTE_DAMAGE, "%s: the rest of %zu damaged block%s is left out", name,
                               totals->damaged_blocks, totals->damaged_blocks == 1 ? "" : "s");
    if (!status && totals->longest_step_back_ns > 0)
        status = tt_trace_note(trace, TT_NOTE_INFO,
                               "the clock stepped back by up to %s (a suspend, a migration, or cores out of "
                               "step); each thread's order is kept",
                               tt_duration_text(text, totals->longest_step_back_ns));
    return status;
}
