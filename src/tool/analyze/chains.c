#include "analyze/chains.h"

#include <errno.h>
#include <stdlib.h>

#include "analyze/match.h"

static void free_links(struct tt_links *links) {
    tt_map_free(&links->places);
    free(links->all.items);
}

/* Memory stays bounded because an id that is not seen in the life of one table goes with the older one. */
static struct tt_link *add(struct tt_chains *chains, uint64_t id) {
    if (chains->recent.all.count == TT_CHAINS_REMEMBERED) {
        struct tt_links emptied = chains->older;
        tt_map_free(&emptied.places);
        emptied.all.count = 0;
        chains->older = chains->recent;
        chains->recent = emptied;
    }
    struct tt_link *link = tt_array_push(&chains->recent.all);
    return link && !tt_map_set(&chains->recent.places, id, chains->recent.all.count) ? link : NULL;
}

int tt_chains_follow(struct tt_chains *chains, const struct tt_event *event, bool may_join, uint64_t *chain) {
    uint32_t thread = event->thread->index;
    if (!tt_array_extend(&chains->last_gaps, (size_t)thread + 1))
        return -ENOMEM;
    uint64_t id, *last_gaps = chains->last_gaps.items;
    if (event->gap)
        last_gaps[thread] = ++chains->gaps;
    if (!may_join || !tt_request_id_of(event, &id))
        return 0;
    size_t recent = tt_map_get(&chains->recent.places, id);
    size_t place = recent ? recent : tt_map_get(&chains->older.places, id);
    struct tt_link last =
        place ? (recent ? &chains->recent : &chains->older)->all.items[place - 1] : (struct tt_link){0};
    bool is_unbroken = place && last_gaps[last.thread] <= last.gaps && last_gaps[thread] <= last.gaps;
    *chain = is_unbroken ? last.chain : ++chains->count;
    struct tt_link *link = recent ? &chains->recent.all.items[recent - 1] : add(chains, id);
    if (!link)
        return -ENOMEM;
    *link = (struct tt_link){*chain, chains->gaps, thread};
    return 0;
}

void tt_chains_free(struct tt_chains *chains) {
    free_links(&chains->recent);
    free_links(&chains->older);
    free(chains->last_gaps.items);
    *chains = (struct tt_chains){0};
}
