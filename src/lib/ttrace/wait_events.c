#include "ttrace/wait_events.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "ttrace/companions.h"

/* Of the threads that have had this id, the last to have begun by then. */
static const struct tt_thread *find_other(const struct tt_descriptions *descriptions,
                                          const struct tt_process *process,
                                          const struct tt_wait_record *record) {
    const struct tt_indexed_thread *other =
        record->other ? tt_companions_find_thread(descriptions, process, record->other) : NULL;
    while (other && other->namesake && tt_is_earlier(record->to, other->first_ticks))
        other = other->namesake;
    return other ? other->thread : NULL;
}

/* Returns NULL when memory runs out. */
static const char *name_object(struct tt_trace *trace, const struct tt_described_process *described,
                               uint64_t address, const char *text, size_t length) {
    char place[TT_WAIT_MOST_TEXT + 1];
    if (length)
        return tt_trace_string_while_reading(trace, text, length);
    if (!address)
        return "";
    const char *symbol = (const char *)(uintptr_t)tt_map_get(&described->waits.objects, address);
    if (symbol)
        return symbol;
    if (address & TT_WAIT_LOCATED)
        tt_function_tables_spell(&described->functions, address & ~TT_WAIT_LOCATED, place, sizeof place);
    else
        snprintf(place, sizeof place, "0x%" PRIx64, address);
    return tt_trace_string_while_reading(trace, place, strlen(place));
}

int tt_wait_event_make(const struct tt_descriptions *descriptions, const struct tt_indexed_thread *thread,
                       const uint32_t *words, uint32_t flags, struct tt_wait *wait, struct tt_event *event) {
    const struct tt_described_process *described = thread->described;
    struct tt_wait_record record;
    memcpy(&record, words + 1, sizeof record);
    const struct tt_wait_site *site = tt_wait_tables_site(&described->waits, record.site);
    if (!site)
        return tt_trace_note(descriptions->trace, TT_NOTE_DAMAGE,
                             "%s: some waits are left out, since the file does not describe their calls",
                             descriptions->name);
    const char *text = (const char *)(words + 1) + sizeof record;
    size_t length = strnlen(text, (tt_tag_words(words[0]) - 1) * sizeof *words - sizeof record);
    *wait =
        (struct tt_wait){.kind = site->kind,
                         .call = site->site->name,
                         .object = name_object(descriptions->trace, described, record.object, text, length),
                         .other = find_other(descriptions, described->process, &record),
                         .is_idle = record.flags & TT_WAIT_IDLE,
                         .is_unfinished = record.flags & TT_WAIT_UNFINISHED,
                         .aftermath = (uint8_t)(record.flags >> TT_WAIT_AFTERMATH_SHIFT),
                         .has_others = record.flags & TT_WAIT_HAS_OTHERS};
    tt_time time = tt_process_time(described->process, record.from),
            end = tt_process_time(described->process, record.to);
    *event = (struct tt_event){.time = time,
                               .site = site->site,
                               .thread = thread->thread,
                               .arguments = (const uint8_t *)"",
                               .kind = TT_EVENT_WAIT,
                               .flags = (record.flags | flags) & TT_WAIT_KEPT ? TT_EVENT_KEPT : 0,
                               .duration = end > time ? end - time : 0,
                               .stack = tt_frames_stack(&described->frames, site->stack),
                               .wait = wait};
    return wait->object ? 1 : -ENOMEM;
}

void tt_turn_event_make(const struct tt_site *site, const struct tt_indexed_thread *thread,
                        const uint32_t *words, uint32_t flags, struct tt_event *event) {
    struct tt_turn_record record;
    memcpy(&record, words + 1, sizeof record);
    flags |= record.flags;
    site = flags & TT_TURN_BEGINS ? site : site->end;
    /* An end after a gap is not that of the turn before the gap, so it gets an id that no turn has. */
    bool is_orphan = flags & TT_TURN_AFTER_GAP && !(flags & TT_TURN_BEGINS);
    *event = (struct tt_event){.time = tt_process_time(thread->described->process, record.ticks),
                               .site = site,
                               .thread = thread->thread,
                               .arguments = (const uint8_t *)"",
                               .kind = site->kind,
                               .gap = flags & TT_TURN_AFTER_GAP ? TT_GAP_OVERWRITTEN : TT_GAP_NONE,
                               .flags = flags & TT_TURN_KEPT ? TT_EVENT_KEPT : 0,
                               .key = is_orphan ? UINT64_MAX : thread->thread->index};
}
