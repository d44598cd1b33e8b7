#include "analyze/ledger.h"

#include <errno.h>
#include <string.h>

#include "analyze/finding.h"
#include "read/layer.h"

/* A thread whose time is being charged: the request's own, or one along a chain of waits. */
struct link {
    const struct tt_thread *thread;
    const struct link *waiter; /* or NULL */
    const char *object;        /* that the waiter waits for */
    uint32_t wait;             /* the waiter's frame for that */
    int length;
    struct tt_claim claim;
};

/* A time in which nothing about the thread changes. Each pointer is NULL if it does not apply. */
struct piece {
    tt_time start, end;
    const struct tt_stretch *wait, *off_cpu, *path;
};

static void charge_link(struct tt_ledger *ledger, const struct link *link, tt_time from, tt_time to);

static const struct tt_stretch *at_start_of(struct piece *piece, const tt_stretches *stretches) {
    const struct tt_stretch *next = tt_stretches_after(stretches, piece->start);
    if (!next)
        return NULL;
    bool has_begun = next->start <= piece->start;
    tt_time change = has_begun ? next->end : next->start;
    piece->end = change < piece->end ? change : piece->end;
    return has_begun ? next : NULL;
}

static uint32_t base_of(struct tt_ledger *ledger, const struct link *link) {
    return link->waiter ? tt_tree_thread(&ledger->tree, link->wait, link->thread) : 0;
}

static uint32_t place_of(struct tt_ledger *ledger, const struct link *link, const struct piece *piece) {
    return tt_tree_path(&ledger->tree, base_of(ledger, link), piece->path ? piece->path->path : 0);
}

static void charge_frame(struct tt_ledger *ledger, const struct link *link, const struct piece *piece,
                         uint32_t index) {
    struct tt_frame *frame = tt_tree_at(&ledger->tree, index);
    double time = (double)(piece->end - piece->start);
    tt_claim_charge(&link->claim, frame, time);
    if (link->claim.is_slow && piece->off_cpu && !piece->off_cpu->is_preempted)
        frame->times.blocked += time * link->claim.weight;
}

static void charge_leaf(struct tt_ledger *ledger, const struct link *link, const struct piece *piece,
                        uint32_t parent, enum tt_frame_kind kind) {
    charge_frame(ledger, link, piece, tt_tree_leaf(&ledger->tree, parent, kind));
}

/* A lock that changed hands was held by nobody in particular. */
static bool can_follow(const struct link *link, const struct tt_wait *wait) {
    if (!wait->other || (wait->kind == TT_WAIT_LOCK && wait->has_others) ||
        link->length + 1 == TT_MOST_CAUSES)
        return false;
    for (; link; link = link->waiter)
        if (link->thread == wait->other)
            return false;
    return true;
}

/* A thread that waits for the same lock as its waiter is only ahead of it in the line. */
// NOLINTNEXTLINE(misc-no-recursion): at most TT_MOST_CAUSES deep
static void charge_wait(struct tt_ledger *ledger, const struct link *link, const struct piece *piece) {
    const struct tt_wait *wait = &piece->wait->wait;
    struct link next = {wait->other, link, wait->object, link->wait, link->length + 1, link->claim};
    next.claim.is_holders = true;
    if (wait->kind != TT_WAIT_LOCK || !*wait->object || wait->object != link->object) {
        next.wait = tt_tree_wait(&ledger->tree, place_of(ledger, link, piece), piece->wait->stack, wait);
        charge_frame(ledger, link, piece, next.wait);
    }
    /* What the other thread did once it had let go delayed nobody. */
    tt_time length = tt_time_subtract(piece->wait->end, piece->wait->start);
    tt_time let_go = piece->wait->end - length / TT_WAIT_AFTERMATH_PARTS * wait->aftermath;
    if (can_follow(link, wait) && link->claim.weight > 0 && !ledger->tree.is_full)
        charge_link(ledger, &next, piece->start, let_go < piece->end ? let_go : piece->end);
}

static bool lacks(const struct link *link, enum tt_layer_source source, const struct piece *piece) {
    return tt_process_lacks(link->thread->process, source, piece->start, piece->end);
}

static bool is_in_queue(const struct link *link) {
    return link->claim.is_queued && !link->waiter;
}

static void charge_running(struct tt_ledger *ledger, const struct link *link, const struct piece *piece) {
    uint32_t place = place_of(ledger, link, piece);
    bool is_unknown = lacks(link, TT_LAYER_SAMPLES, piece) || lacks(link, TT_LAYER_SWITCHES, piece) ||
                      (!link->thread->process->has_switches && lacks(link, TT_LAYER_WAITS, piece));
    enum tt_frame_kind rest = is_in_queue(link) ? TT_FRAME_QUEUE
                              : is_unknown      ? TT_FRAME_UNKNOWN
                                                : TT_FRAME_UNSAMPLED;
    int account =
        tt_estimate_add_running(&ledger->estimate, &link->claim, place, rest, piece->end - piece->start);
    const tt_stretches *samples = &ledger->histories[link->thread->index].samples;
    struct tt_stretch *sample = tt_stretches_after(samples, piece->start);
    uint8_t use = (uint8_t)(1 << (2 * link->claim.is_slow + link->claim.is_holders));
    for (; account >= 0 && sample && sample < samples->items + samples->count && sample->start < piece->end;
         sample++) {
        uint32_t frame = sample->stack ? tt_tree_stack(&ledger->tree, place, sample->stack)
                                       : tt_tree_leaf(&ledger->tree, place, TT_FRAME_UNKNOWN);
        if (tt_estimate_add_sample(&ledger->estimate, account, frame, sample->weight,
                                   !(sample->counted & use)))
            account = -ENOMEM;
        sample->counted |= use;
    }
    if (account < 0)
        ledger->tree.status = account;
}

static bool may_bring_work(const struct tt_wait *wait) {
    static const char *const inputs[] = {"read", "recv", "accept"};
    for (size_t i = 0; wait->kind == TT_WAIT_IO && i < TT_COUNT(inputs); i++)
        if (strncmp(wait->call, inputs[i], strlen(inputs[i])) == 0)
            return true;
    return wait->kind == TT_WAIT_CONDITION || wait->kind == TT_WAIT_POLL;
}

/* A thread that is in no request, and waits for input or for a signal, waits for work: perhaps for this very
 * request. That explains nothing. */
static bool is_idle(const struct link *link, const struct piece *piece) {
    const struct tt_process *process = link->thread->process;
    if (piece->wait)
        return !piece->wait->is_in_request && may_bring_work(&piece->wait->wait);
    return piece->off_cpu ? !piece->off_cpu->is_in_request : !process->has_samples;
}

// NOLINTNEXTLINE(misc-no-recursion): at most TT_MOST_CAUSES deep
static void charge_piece(struct tt_ledger *ledger, const struct link *link, const struct piece *piece) {
    const struct tt_process *process = link->thread->process;
    if (piece->off_cpu && piece->off_cpu->is_preempted)
        charge_leaf(ledger, link, piece, base_of(ledger, link), TT_FRAME_PREEMPTED);
    else if (is_in_queue(link) && is_idle(link, piece))
        charge_leaf(ledger, link, piece, 0, TT_FRAME_QUEUE);
    else if (piece->wait)
        charge_wait(ledger, link, piece);
    else if (piece->off_cpu)
        charge_leaf(ledger, link, piece, place_of(ledger, link, piece),
                    lacks(link, TT_LAYER_WAITS, piece) ? TT_FRAME_UNKNOWN : TT_FRAME_BLOCKED);
    else if (process->has_samples || process->has_waits)
        charge_running(ledger, link, piece);
    else
        charge_frame(ledger, link, piece, place_of(ledger, link, piece));
}

// NOLINTNEXTLINE(misc-no-recursion): at most TT_MOST_CAUSES deep
static void charge_link(struct tt_ledger *ledger, const struct link *link, tt_time from, tt_time to) {
    const struct tt_history *history = &ledger->histories[link->thread->index];
    while (from < to && !ledger->tree.status) {
        struct piece piece = {.start = from, .end = to};
        piece.wait = at_start_of(&piece, &history->waits);
        piece.off_cpu = at_start_of(&piece, &history->switches);
        piece.path = at_start_of(&piece, &history->paths);
        charge_piece(ledger, link, &piece);
        from = piece.end;
    }
}

/* A thread that went idle had nothing ready, so what it did before delayed no request that it took later. */
static tt_time start_of_last_idling(const struct tt_history *history, tt_time from, tt_time to) {
    const tt_stretches *waits = &history->waits;
    for (const struct tt_stretch *wait = tt_stretches_after(waits, from);
         wait && wait < waits->items + waits->count && wait->start < to; wait++)
        if (wait->start > from && !wait->is_in_request && may_bring_work(&wait->wait))
            from = wait->start;
    return from;
}

void tt_ledger_charge(struct tt_ledger *ledger, const struct tt_claim *claim, const struct tt_thread *thread,
                      tt_time from, tt_time to) {
    const struct link link = {.thread = thread, .claim = *claim};
    if (claim->is_queued && from < to) {
        tt_time ready = start_of_last_idling(&ledger->histories[thread->index],
                                             claim->ready < to ? claim->ready : to, to);
        if (ready > from)
            charge_leaf(ledger, &link, &(struct piece){.start = from, .end = ready}, 0, TT_FRAME_QUEUE);
        from = ready;
    }
    charge_link(ledger, &link, from, to);
}
