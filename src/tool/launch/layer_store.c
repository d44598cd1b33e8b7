#include "launch/layer_store.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/map.h"
#include "base/number.h"
#include "clock/clock.h"
#include "ttrace/lapses.h"

int tt_layer_store_start(struct tt_layer_store *store, const struct tt_layer_kind *kind,
                         struct tt_result *result, bool streams) {
    store->kind = kind;
    store->result = result;
    /* Pages are touched only as it fills. */
    store->newest = streams ? NULL : malloc(kind->most_newest * sizeof *store->newest);
    return streams || store->newest ? 0 : tt_error_no_memory();
}

void tt_layer_store_flush(struct tt_layer_store *store) {
    if (!store->block.used)
        return;
    tt_result_put_timed(store->result, &store->block, store->block_from_ns, store->block_to_ns);
    store->block.sequence++;
    store->block.used = 0;
}

static void write_layer(struct tt_layer_store *store, const struct tt_outside_layer *layer) {
    bool is_first = !store->block.used;
    for (; !store->kind->add(&store->block, layer); is_first = true)
        tt_layer_store_flush(store);
    if (is_first || layer->from_ns < store->block_from_ns)
        store->block_from_ns = layer->from_ns;
    if (is_first || layer->to_ns > store->block_to_ns)
        store->block_to_ns = layer->to_ns;
}

/* When memory runs out, nothing is covered. */
static void find_cover(struct tt_layer_store *store) {
    store->cover.count = 0;
    if (!tt_array_reserve(&store->cover, store->slow.count))
        store->slow.count = 0;
    for (const struct tt_slow_time *time = store->slow.items; time < store->slow.items + store->slow.count;
         time++)
        if (time->from_ns <= time->to_ns)
            store->cover.items[store->cover.count++] =
                (struct tt_lapse){(int64_t)time->from_ns, (int64_t)time->to_ns};
    store->cover.count = tt_lapses_join(store->cover.items, store->cover.count);
}

static bool is_covered(const struct tt_layer_store *store, const struct tt_outside_layer *layer) {
    const struct tt_lapse *cover = store->cover.items;
    size_t low = 0;
    for (size_t high = store->cover.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (cover[middle].to_ns < (int64_t)layer->from_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low < store->cover.count && cover[low].from_ns <= (int64_t)layer->to_ns;
}

static uint64_t key_of(const struct tt_slow_time *time) {
    return time->process ^ time->from_ticks;
}

/* A time that is new lacks whatever has been dropped by now. One that is known keeps its own limits. */
void tt_layer_store_keep(struct tt_layer_store *store, const struct tt_slow_times *times) {
    struct tt_slow_time *slow = store->newest ? malloc((times->all.count + 1) * sizeof *slow) : NULL;
    struct tt_map places = {0};
    if (!slow)
        return;
    for (size_t i = 0; i < store->slow.count; i++)
        tt_map_set(&places, key_of(&store->slow.items[i]), i + 1);
    for (size_t i = 0; i < times->all.count; i++) {
        size_t known = tt_map_get(&places, key_of(&times->all.items[i]));
        slow[i] = known ? store->slow.items[known - 1] : times->all.items[i];
        if (!known && slow[i].from_ns <= store->dropped_until_ns)
            slow[i].from_ns = store->dropped_until_ns + 1;
    }
    tt_map_free(&places);
    free(store->slow.items);
    store->slow.items = slow;
    store->slow.count = store->slow.capacity = times->all.count;
    store->may_hold_too_many = true;
    find_cover(store);
}

static void drop(struct tt_layer_store *store, const struct tt_outside_layer *layer) {
    store->dropped++;
    if (layer->to_ns > store->dropped_until_ns)
        store->dropped_until_ns = layer->to_ns;
}

static void review_held(struct tt_layer_store *store) {
    size_t kept = 0;
    for (size_t i = 0; i < store->held.count; i++) {
        if (is_covered(store, &store->held.items[i]))
            store->held.items[kept++] = store->held.items[i];
        else
            drop(store, &store->held.items[i]);
    }
    store->held.count = kept;
    store->may_hold_too_many = false;
}

/* The slow times that the layer is in end before it. */
static void cut_short(struct tt_layer_store *store, const struct tt_outside_layer *layer) {
    for (struct tt_slow_time *time = store->slow.items; time < store->slow.items + store->slow.count; time++)
        if (time->from_ns <= layer->to_ns && time->to_ns >= layer->from_ns)
            time->to_ns = layer->from_ns - 1;
    find_cover(store);
}

static void retire(struct tt_layer_store *store, const struct tt_outside_layer *layer) {
    if (!is_covered(store, layer)) {
        drop(store, layer);
        return;
    }
    size_t most_held = store->kind->most_newest / 2;
    if (store->held.count == most_held && store->may_hold_too_many)
        review_held(store);
    struct tt_outside_layer *held = store->held.count < most_held ? tt_array_push(&store->held) : NULL;
    if (held) {
        *held = *layer;
    } else {
        cut_short(store, layer);
        drop(store, layer);
    }
}

void tt_layer_store_add(struct tt_layer_store *store, struct tt_outside_layer layer) {
    if (!store->newest) {
        store->count++;
        write_layer(store, &layer);
        return;
    }
    struct tt_outside_layer *slot = &store->newest[store->count % store->kind->most_newest];
    if (store->count++ >= store->kind->most_newest)
        retire(store, slot);
    *slot = layer;
}

void tt_layer_store_write_lapses(struct tt_layer_store *store, const struct tt_lapse *lapses, size_t count) {
    struct tt_block block;
    for (size_t i = 0; i < count;) {
        tt_block_start(&block, TT_BLOCK_CATALOG, 0);
        for (uint32_t *words; i < count && (words = tt_block_add_record(&block, TT_RECORD_LAPSE, 5)); i++) {
            words[0] = store->kind->source;
            tt_put_wide(tt_put_wide(words + 1, lapses[i].from_ns), lapses[i].to_ns);
        }
        tt_result_put(store->result, &block);
    }
}

/* The cover becomes its own complement, up to the last layer that was dropped. */
static void tell_of_dropped(struct tt_layer_store *store) {
    const int64_t until_ns = (int64_t)store->dropped_until_ns;
    struct tt_lapse *lapses = store->cover.items;
    int64_t from_ns = 0;
    size_t count = 0;
    for (; count < store->cover.count && lapses[count].from_ns <= until_ns; count++) {
        struct tt_lapse covered = lapses[count];
        lapses[count] = (struct tt_lapse){from_ns, covered.from_ns - 1};
        from_ns = covered.to_ns + 1;
    }
    tt_layer_store_write_lapses(store, lapses, count);
    tt_layer_store_write_lapses(store, &(struct tt_lapse){from_ns, until_ns}, from_ns <= until_ns);
    char text[TT_NUMBER_ROOM];
    tt_result_note(
        store->result, TT_NOTE_LOSS,
        "%llu older %s were dropped, leaving those of the last %s%s; `timetrace run --stream` keeps them all",
        (unsigned long long)store->dropped, store->kind->plural,
        tt_duration_text(text, (double)(tt_clock_machine_ns() - store->dropped_until_ns)),
        count ? " and of the slowest requests" : "");
}

void tt_layer_store_finish(struct tt_layer_store *store) {
    size_t most = store->kind->most_newest;
    if (store->newest) {
        review_held(store);
        store->block.flags |= TT_BLOCK_KEPT;
        for (size_t i = 0; i < store->held.count; i++)
            write_layer(store, &store->held.items[i]);
        tt_layer_store_flush(store);
        store->block.flags &= ~TT_BLOCK_KEPT;
        for (uint64_t i = store->count > most ? store->count - most : 0; i < store->count; i++)
            write_layer(store, &store->newest[i % most]);
    }
    tt_layer_store_flush(store);
    if (store->dropped)
        tell_of_dropped(store);
}

void tt_layer_store_free(struct tt_layer_store *store) {
    free(store->newest);
    free(store->held.items);
    free(store->slow.items);
    free(store->cover.items);
}
