#include "launch/unfinished.h"

#include <stdio.h>
#include <string.h>

#include "format/records.h"
#include "format/waits.h"

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)

/* A ring that no thread has, so that the block belongs to no history with holes. */
#define OWN_RING UINT32_MAX

/* Returns false if the thread is not waiting, or has just gone on to another wait. */
static bool read_post(const struct tt_waiting_record *shared, struct tt_waiting_record *post) {
    /* Pairs with the release in the hooks' post_wait(). */
    uint64_t from = __atomic_load_n(&shared->from, __ATOMIC_ACQUIRE);
    *post = (struct tt_waiting_record){from,
                                       LOAD(shared->object),
                                       LOAD(shared->tid),
                                       LOAD(shared->thread),
                                       LOAD(shared->site),
                                       LOAD(shared->other),
                                       LOAD(shared->flags),
                                       LOAD(shared->fd)};
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return from && post->tid && post->site && LOAD(shared->from) == from;
}

static void put_wait(const struct tt_waiting_record *post, uint64_t process, uint64_t now,
                     struct tt_block_sink *sink) {
    struct tt_wait_record wait = {post->from, now,         post->object,
                                  post->site, post->other, post->flags | TT_WAIT_UNFINISHED};
    char name[32] = "";
    if (post->fd >= 0)
        snprintf(name, sizeof name, "descriptor %d", post->fd);
    struct tt_block block;
    tt_block_start(&block, TT_BLOCK_EVENTS, process);
    block.sequence = 1;
    block.flags = TT_BLOCK_FIRST | TT_BLOCK_SEALED;
    block.opened = post->from;
    block.thread = post->thread;
    block.tid = post->tid;
    block.ring = OWN_RING;
    uint32_t *words = tt_block_add_record(&block, TT_RECORD_WAIT, tt_words_for(sizeof wait + sizeof name));
    memcpy(mempcpy(words, &wait, sizeof wait), name, sizeof name);
    sink->put(sink, &block);
}

void tt_unfinished_put(const struct tt_block *pool, uint32_t count, uint64_t now,
                       struct tt_block_sink *sink) {
    struct tt_block catalog;
    for (const struct tt_block *shared = pool + 1; shared < pool + count; shared++) {
        if (LOAD(shared->kind) != TT_BLOCK_CATALOG || !tt_block_copy(&catalog, shared))
            continue;
        struct tt_waiting_record post;
        for (struct tt_record record = {0}; tt_block_next_record(&catalog, &record);)
            if (tt_record_is(&record, TT_RECORD_WAITING, TT_WAITING_WORDS) &&
                read_post(tt_waiting_record_in(shared->words + record.at + 1), &post) &&
                (int64_t)(now - post.from) > 0)
                put_wait(&post, catalog.process, now, sink);
    }
}
