#include "write/wait_records.h"

#include <errno.h>

/* Returns 1 if the key is new, 0 if not, or -ENOMEM. */
static int is_first_sight(struct tt_intern *table, const void *key, size_t size, uint32_t *number) {
    size_t known = table->keys.count;
    int index = tt_intern_add(table, key, size);
    *number = (uint32_t)index + 1;
    return index < 0 ? index : (size_t)index == known;
}

static int describe(struct tt_encoder *encoder, const struct tt_process *process, enum tt_record_kind kind,
                    const void *fixed, size_t size, const char *text) {
    size_t length = text ? strnlen(text, TT_MAX_THREAD_NAME) : 0;
    uint32_t *words = tt_stack_writer_record(&encoder->processes[process->index].stacks, kind,
                                             tt_words_for(size + length + !!text));
    if (!words)
        return -ENOMEM;
    memcpy(mempcpy(words, fixed, size), text ? text : "", length);
    return 0;
}

static int describe_thread(struct tt_encoder *encoder, const struct tt_thread *thread) {
    uint32_t number;
    int is_new = is_first_sight(&encoder->wait_threads, &thread->index, sizeof thread->index, &number);
    if (is_new <= 0)
        return is_new;
    struct tt_wait_thread_record record = {.tid = thread->tid};
    return describe(encoder, thread->process, TT_RECORD_WAIT_THREAD, &record, sizeof record, thread->name);
}

static int describe_site(struct tt_encoder *encoder, const struct tt_event *event, uint32_t *number) {
    const struct tt_process *process = event->thread->process;
    const uint32_t key[] = {process->index, event->site->index, event->wait->kind,
                            event->stack ? event->stack->index + 1 : 0};
    int is_new = is_first_sight(&encoder->wait_sites, key, sizeof key, number);
    if (is_new <= 0)
        return is_new;
    struct tt_wait_site_record site = {.number = *number, .kind = event->wait->kind};
    memcpy(site.call, event->wait->call, strnlen(event->wait->call, sizeof site.call - 1));
    int stack = tt_encoder_stack(encoder, process, event->stack);
    if (stack < 0 || describe(encoder, process, TT_RECORD_WAIT_SITE, &site, sizeof site, NULL))
        return -ENOMEM;
    struct tt_wait_stack_record named = {*number, stack};
    return describe(encoder, process, TT_RECORD_WAIT_STACK, &named, sizeof named, NULL);
}

int tt_encoder_add_wait(struct tt_encoder *encoder, struct tt_block *block, const struct tt_event *event) {
    const struct tt_process *process = event->thread->process;
    const struct tt_wait *wait = event->wait;
    uint32_t site;
    int status = describe_site(encoder, event, &site);
    if (status || (wait->other && (status = describe_thread(encoder, wait->other))))
        return status;
    struct tt_wait_record record = {
        .from = tt_encoder_ticks(encoder, process, event->time),
        .to = tt_encoder_ticks(encoder, process, event->time + event->duration),
        .site = site,
        .other = wait->other ? wait->other->tid : 0,
        .flags = (wait->is_idle ? TT_WAIT_IDLE : 0) | (wait->is_unfinished ? TT_WAIT_UNFINISHED : 0) |
                 (wait->has_others ? TT_WAIT_HAS_OTHERS : 0) | wait->aftermath << TT_WAIT_AFTERMATH_SHIFT |
                 (event->flags & TT_EVENT_KEPT ? TT_WAIT_KEPT : 0)};
    size_t length = strnlen(wait->object, TT_WAIT_MOST_TEXT);
    uint32_t *words = tt_block_add_record(block, TT_RECORD_WAIT, tt_words_for(sizeof record + length + 1));
    memcpy(mempcpy(words, &record, sizeof record), wait->object, length);
    return 0;
}

void tt_encoder_add_turn(const struct tt_encoder *encoder, struct tt_block *block,
                         const struct tt_event *event) {
    struct tt_turn_record record = {.ticks = tt_encoder_ticks(encoder, event->thread->process, event->time),
                                    .flags = (event->kind == TT_EVENT_REQUEST_BEGIN ? TT_TURN_BEGINS : 0) |
                                             (event->flags & TT_EVENT_KEPT ? TT_TURN_KEPT : 0) |
                                             (event->gap ? TT_TURN_AFTER_GAP : 0)};
    memcpy(tt_block_add_record(block, TT_RECORD_TURN, TT_WORDS_OF(record)), &record, sizeof record);
}
