#include "launch/notice.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/warn.h"
#include "format/block.h"
#include "format/loss.h"
#include "launch/size.h"

enum { MOST_NOTES = 4, NOTE_SIZE = 240, LAPSE_WORDS = 5 };

struct notes {
    int count;
    char texts[MOST_NOTES][NOTE_SIZE];
};

#define ADD_NOTE(notes, ...) snprintf((notes)->texts[(notes)->count++], NOTE_SIZE, __VA_ARGS__)

static void word_notes(const struct tt_notice *notice, const struct tt_retention *retention,
                       struct notes *notes) {
    const struct tt_slots *slots = &retention->slots;
    unsigned kept = 0, cut = 0;
    for (const struct tt_wanted_request *request = retention->wanted.requests;
         request < retention->wanted.requests + retention->wanted.used; request++) {
        kept += request->process && request->from_ns < retention->horizon_ns &&
                (!request->is_cut || request->slot_count);
        cut += request->process && request->is_cut;
    }
    char exception[80] = "";
    if (kept)
        snprintf(exception, sizeof exception, ", but for those around %u slow request%s", kept,
                 kept == 1 ? "" : "s");
    struct tt_size_text dropped = tt_size_text(retention->dropped * TT_BLOCK_SIZE),
                        size = tt_size_text(slots->all.count * TT_BLOCK_SIZE);
    if (retention->dropped && slots->shortage && slots->all.count < slots->limit)
        ADD_NOTE(notes, "the file could not grow past %s (%s), so the oldest %s of events were dropped%s",
                 size.text, tt_error_text(slots->shortage), dropped.text, exception);
    else if (retention->dropped)
        ADD_NOTE(notes, "to stay within --max-size %s, the oldest %s of events were dropped%s", size.text,
                 dropped.text, exception);
    if (retention->dropped && cut)
        ADD_NOTE(notes, "%u slow request%s could not be kept in full; raise --max-size", cut,
                 cut == 1 ? "" : "s");
    if (notice->left_out)
        ADD_NOTE(notes,
                 "the file had no room for the call sites of %llu process%s, whose later events are left "
                 "out; raise --max-size",
                 (unsigned long long)notice->left_out, notice->left_out == 1 ? "" : "es");
    if (notice->has_lost_notes)
        ADD_NOTE(notes, "the file had no room for some notes; raise --max-size");
}

struct stretch {
    int64_t from_ns, to_ns;
};

static int longest_first(const void *left, const void *right) {
    const struct stretch *a = left, *b = right;
    return (a->to_ns - a->from_ns < b->to_ns - b->from_ns) - (a->to_ns - a->from_ns > b->to_ns - b->from_ns);
}

static int earliest_first(const void *left, const void *right) {
    const struct stretch *a = left, *b = right;
    return (a->from_ns > b->from_ns) - (a->from_ns < b->from_ns);
}

static void add_lapse(struct tt_block *block, int64_t from_ns, int64_t to_ns) {
    uint32_t *words = from_ns < to_ns ? tt_block_add_record(block, TT_RECORD_LAPSE, LAPSE_WORDS) : NULL;
    if (words) {
        words[0] = TT_EVERY_LAYER_SOURCE;
        tt_put_wide(tt_put_wide(words + 1, from_ns), to_ns);
    }
}

/* Before the horizon, layers are whole only during the requests that were kept whole. The block has room to
 * say so of the longest hundred or more. */
static void add_lapses(struct tt_block *block, const struct tt_retention *retention) {
    struct stretch whole[TT_MOST_WANTED];
    size_t count = 0, room = (TT_BLOCK_WORDS - block->used) / (1 + LAPSE_WORDS) - 1;
    for (const struct tt_wanted_request *request = retention->wanted.requests;
         request < retention->wanted.requests + retention->wanted.used; request++)
        if (request->process && !request->is_cut && request->from_ns < retention->horizon_ns)
            whole[count++] = (struct stretch){request->from_ns, request->to_ns};
    qsort(whole, count, sizeof *whole, longest_first);
    count = count < room ? count : room;
    qsort(whole, count, sizeof *whole, earliest_first);
    int64_t from_ns = 0;
    for (size_t i = 0; i < count; i++) {
        add_lapse(block, from_ns, whole[i].from_ns);
        from_ns = whole[i].to_ns > from_ns ? whole[i].to_ns : from_ns;
    }
    add_lapse(block, from_ns, retention->horizon_ns);
}

int tt_notice_open(struct tt_notice *notice, struct tt_retention *retention) {
    struct tt_block block;
    tt_block_start(&block, TT_BLOCK_CATALOG, 0);
    notice->slot = tt_slots_add(&retention->slots, &block);
    return notice->slot ? 0 : -retention->slots.shortage;
}

bool tt_notice_is_behind(const struct tt_notice *notice, const struct tt_retention *retention) {
    return notice->dropped != retention->dropped || notice->left_out != notice->left_out_noted;
}

void tt_notice_write(struct tt_notice *notice, struct tt_retention *retention) {
    struct notes notes = {0};
    struct tt_block block;
    word_notes(notice, retention, &notes);
    tt_block_start(&block, TT_BLOCK_CATALOG, 0);
    for (int i = 0; i < notes.count; i++)
        tt_block_add_note(&block, TT_NOTE_LOSS, notes.texts[i]);
    if (retention->dropped) {
        tt_block_add_record(&block, TT_RECORD_HAS_DROPPED, 0);
        add_lapses(&block, retention);
    }
    tt_slots_write(&retention->slots, notice->slot, &block);
    notice->dropped = retention->dropped;
    notice->left_out_noted = notice->left_out;
}

void tt_notice_tell(const struct tt_notice *notice, const struct tt_retention *retention) {
    struct notes notes = {0};
    word_notes(notice, retention, &notes);
    for (int i = 0; i < notes.count; i++)
        tt_warn("%s", notes.texts[i]);
}
