#include "analyze/estimate.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "analyze/verdict.h"

/* The running time in one place, of one kind of claim. */
struct tt_account {
    struct tt_claim claim;
    uint32_t place;
    enum tt_frame_kind rest;
    double running; /* of the class's own requests */
    double exposed; /* to sampling: that of the requests that lend their samples too */
    double sampled;
};

struct tt_posting {
    uint32_t account, frame;
    double time, samples;
};

void tt_claim_charge(const struct tt_claim *claim, struct tt_frame *frame, double time) {
    time *= claim->weight;
    if (!claim->is_slow) {
        frame->times.typical += time;
        return;
    }
    frame->times.slow += time;
    frame->times.queued += claim->is_queued ? time : 0;
    if (claim->step != TT_OTHER_STEP)
        frame->times.in_step[claim->step] += time;
}

/* Only a request's own samples can have made it slow. */
static struct tt_band *band_of(struct tt_estimate *estimate, const struct tt_claim *claim) {
    return claim->is_slow && !claim->is_queued && !claim->is_holders ? &estimate->bands[claim->band] : NULL;
}

int tt_estimate_add_running(struct tt_estimate *estimate, const struct tt_claim *claim, uint32_t place,
                            enum tt_frame_kind rest, tt_time time) {
    const uint32_t id[] = {place, rest, claim->is_slow, claim->is_queued, claim->band, claim->step};
    int number = tt_intern_add(&estimate->account_ids, id, sizeof id);
    struct tt_account *account = number < 0 ? NULL : tt_array_at(&estimate->accounts, number);
    if (!account)
        return -ENOMEM;
    account->place = place;
    account->rest = rest;
    account->exposed += (double)time;
    if (claim->weight > 0) {
        account->claim = *claim;
        account->running += (double)time;
    }
    if (band_of(estimate, claim))
        band_of(estimate, claim)->running += (double)time;
    return number;
}

int tt_estimate_add_sample(struct tt_estimate *estimate, int account, uint32_t frame, tt_time weight,
                           bool is_new) {
    uint64_t key = (uint64_t)account << 32 | frame, place = tt_map_get(&estimate->posting_places, key);
    if (!place) {
        place = estimate->postings.count + 1;
        if (!tt_array_push(&estimate->postings) || tt_map_set(&estimate->posting_places, key, place))
            return -ENOMEM;
    }
    struct tt_posting *posting = &estimate->postings.items[place - 1];
    *posting = (struct tt_posting){(uint32_t)account, frame, posting->time + (double)weight,
                                   posting->samples + is_new};
    estimate->accounts.items[account].sampled += (double)weight;
    struct tt_band *band = band_of(estimate, &estimate->accounts.items[account].claim);
    if (band) {
        band->sampled += (double)weight;
        band->samples++;
    }
    return 0;
}

/* The part of a band's requests that are in it because they were sampled. */
static double part_made_slow(const struct tt_band *band) {
    if (!band || band->sampled <= 2 * band->running)
        return 0;
    double expected = band->samples * band->running / band->sampled;
    bool is_evident = tt_chance_of_count(band->samples, expected) < TT_UNLIKELY;
    return is_evident ? fmin((band->samples - expected) / band->requests, 1) : 0;
}

static double scale_of(struct tt_estimate *estimate, const struct tt_account *account) {
    if (part_made_slow(band_of(estimate, &account->claim)) > 0)
        return 0;
    return account->running / fmax(account->exposed, account->sampled);
}

void tt_estimate_settle(struct tt_estimate *estimate, struct tt_tree *tree) {
    for (size_t i = 0; i < estimate->postings.count; i++) {
        const struct tt_posting *posting = &estimate->postings.items[i];
        const struct tt_account *account = &estimate->accounts.items[posting->account];
        struct tt_frame *frame = tt_tree_at(tree, posting->frame);
        double time = posting->time * scale_of(estimate, account);
        if (time <= 0)
            continue;
        tt_claim_charge(&account->claim, frame, time);
        frame->times.sampled += account->claim.is_slow ? time * account->claim.weight : 0;
        *(account->claim.is_slow ? &frame->times.slow_samples : &frame->times.typical_samples) +=
            posting->samples;
    }
    for (size_t i = 0; i < estimate->accounts.count; i++) {
        const struct tt_account *account = &estimate->accounts.items[i];
        double stalled = account->running * part_made_slow(band_of(estimate, &account->claim));
        double rest = account->running - stalled - account->sampled * scale_of(estimate, account);
        uint32_t sampler = tt_tree_leaf(tree, account->place, TT_FRAME_SAMPLER);
        uint32_t unexplained = tt_tree_leaf(tree, account->place, account->rest);
        tt_claim_charge(&account->claim, tt_tree_at(tree, sampler), stalled);
        if (rest > account->running * 1e-9)
            tt_claim_charge(&account->claim, tt_tree_at(tree, unexplained), rest);
    }
}

void tt_estimate_free(struct tt_estimate *estimate) {
    tt_intern_free(&estimate->account_ids);
    tt_map_free(&estimate->posting_places);
    free(estimate->accounts.items);
    free(estimate->postings.items);
}
