#include "launch/sifter.h"

#include <stdlib.h>
#include <string.h>

#include "format/records.h"
#include "format/site.h"
#include "format/waits.h"
#include "launch/machine_time.h"
#include "live/drain.h"
#include "ttrace/kinds.h"

enum {
    FLUSH_NS = 200000000,
    FLUSH_NS_PER_BLOCK = 8000,
    SLACK_NS = 1000, /* one stamp may convert to times this far apart */
};

static int64_t to_ns(const struct tt_sifter *sifter, uint64_t ticks) {
    return tt_machine_time(ticks, sifter->has_fallback_clock);
}

static void learn_sites(struct tt_sifter *sifter, const struct tt_block *catalog) {
    struct tt_site_record site;
    for (struct tt_record record = {0}; tt_block_next_record(catalog, &record);)
        if (tt_record_is(&record, TT_RECORD_SITE, 0) &&
            tt_site_record_decode(&site, record.words, record.count) && site.number <= TT_MAX_SITE &&
            tt_site_meaning(site.kind)->kind == TT_EVENT_BEGIN &&
            tt_array_extend(&sifter->begins_span, site.number + 1))
            sifter->begins_span.items[site.number] = true;
}

static struct tt_coverage measure(const struct tt_sifter *sifter, const struct tt_block *block) {
    struct tt_coverage coverage = {0};
    uint64_t high = block->opened >> 32, first = block->opened, last = block->opened;
    for (struct tt_record record = {0}; tt_block_next_record(block, &record);) {
        uint32_t site = tt_tag_number(record.tag);
        if (tt_record_is(&record, TT_RECORD_BASE, 1))
            high = record.words[0];
        if (tt_record_is(&record, TT_RECORD_TURN, TT_WORDS_OF(struct tt_turn_record)))
            last = tt_get_wide(record.words);
        if (tt_record_is(&record, TT_RECORD_WAIT, TT_WORDS_OF(struct tt_wait_record))) {
            struct tt_wait_record wait;
            memcpy(&wait, record.words, sizeof wait);
            first = (int64_t)(wait.from - first) < 0 ? wait.from : first;
            last = wait.to;
        }
        if (record.tag & (TT_TAG_RECORD | TT_TAG_STAMPED) || !record.count)
            continue;
        last = high << 32 | record.words[0];
        if (site != TT_END_SITE)
            coverage.begins += site < sifter->begins_span.count && sifter->begins_span.items[site];
        else if (coverage.begins)
            coverage.begins--;
        else
            coverage.ends++;
    }
    coverage.to_ns = to_ns(sifter, last);
    coverage.from_ns = to_ns(sifter, first);
    if (coverage.from_ns > coverage.to_ns)
        coverage.from_ns = coverage.to_ns;
    return coverage;
}

static void take_requests(struct tt_sifter *sifter) {
    static struct tt_slow_interval intervals[TT_MOST_PUBLISHED];
    static struct tt_publication publication;
    const struct tt_block *pool = sifter->copier->pool;
    uint64_t generation = tt_published_generation(pool);
    if (generation == sifter->generation)
        return;
    sifter->generation = generation;
    publication.process = sifter->process;
    publication.count = tt_published_list(pool, sifter->copier->capacity, intervals);
    /* Afterwards, so that a request whose window has just passed does not seem displaced. */
    publication.window = tt_published_window(pool);
    publication.resets = __atomic_load_n(&tt_pool_info(pool)->resets, __ATOMIC_RELAXED);
    for (size_t i = 0; i < publication.count; i++) {
        int64_t from_ns = to_ns(sifter, intervals[i].from), end_ns = to_ns(sifter, intervals[i].to);
        publication.requests[i] = (struct tt_wanted_request){(from_ns < end_ns ? from_ns : end_ns) - SLACK_NS,
                                                             end_ns + SLACK_NS, .interval = intervals[i]};
    }
    tt_bounded_publish(sifter->bounded, &publication);
}

static void take_descriptions(struct tt_sifter *sifter) {
    const struct tt_file_header *header = (const struct tt_file_header *)sifter->copier->pool;
    /* Pairs with the release in tt_catalog_commit(). */
    uint32_t mark = __atomic_load_n(&header->catalog_mark, __ATOMIC_ACQUIRE);
    if (mark == sifter->catalog_mark)
        return;
    sifter->catalog_mark = mark;
    tt_copier_take_descriptions(sifter->copier);
}

void tt_sifter_put(struct tt_sifter *sifter, const struct tt_block *block) {
    /* The block is the copier's scratch, which taking descriptions overwrites. Alignment puts the copy in one
     * page. */
    _Alignas(TT_BLOCK_SIZE) struct tt_block copy;
    memcpy(&copy, block, tt_block_size(block->used));
    if (copy.kind == TT_BLOCK_CATALOG)
        learn_sites(sifter, &copy);
    if (copy.kind != TT_BLOCK_EVENTS) {
        tt_bounded_describe(sifter->bounded, &copy);
        return;
    }
    take_requests(sifter);
    take_descriptions(sifter);
    tt_bounded_put(sifter->bounded, &copy, measure(sifter, &copy));
}

void tt_sifter_flush(struct tt_sifter *sifter, uint64_t now_ns) {
    take_requests(sifter);
    if (now_ns < sifter->next_flush_ns)
        return;
    sifter->next_flush_ns =
        now_ns + FLUSH_NS + (uint64_t)FLUSH_NS_PER_BLOCK * tt_copier_blocks_in_use(sifter->copier);
    tt_copier_take_all(sifter->copier);
}

void tt_sifter_close(struct tt_sifter *sifter) {
    tt_bounded_end_process(sifter->bounded, sifter->process);
    free(sifter->begins_span.items);
}
