/* Shares running time out among the stacks that were sampled in it.
 *
 * A sample stands for its period of CPU time. Samples are never scaled up to fill the running time, since
 * they miss the kernel's part of it; they are scaled down where they would overfill it.
 *
 * Taking a sample stalls the thread for tens of microseconds, so short requests that were sampled are no
 * longer typical, and may be all the slow ones. Hence typical requests borrow the samples of slightly longer
 * ones, and slow requests go in bands of latency, of which those with far too many samples are discounted. */
#ifndef TT_ANALYZE_ESTIMATE_H
#define TT_ANALYZE_ESTIMATE_H

#include "analyze/tree.h"

enum { TT_BANDS = 64, TT_OTHER_STEP = 2 };

/* On whose behalf time is counted. */
struct tt_claim {
    double weight; /* 1 / the requests in the class; 0 if the request only lends its samples */
    bool is_slow;
    bool is_queued;
    bool is_holders; /* the time is that of a thread that was waited for */
    uint8_t band;    /* of a slow request */
    uint8_t step;    /* 0 or 1 for the steps with the most excess, or TT_OTHER_STEP */
    tt_time ready;   /* if it is queued: from when it may have been waiting for the thread */
};

struct tt_band {
    double requests, running, sampled, samples;
};

/* Zeroed, it is empty. */
struct tt_estimate {
    struct tt_intern account_ids;
    TT_ARRAY(struct tt_account) accounts;
    struct tt_map posting_places;
    TT_ARRAY(struct tt_posting) postings;
    struct tt_band bands[TT_BANDS];
};

static inline uint8_t tt_band_of(tt_time latency) {
    return latency > 0 ? (uint8_t)(63 - __builtin_clzll((uint64_t)latency)) : 0;
}

/* Adds measured time to a frame. */
void tt_claim_charge(const struct tt_claim *claim, struct tt_frame *frame, double time);

/* Adds running time in the frame `place`. What samples leave of it will go to a child of the kind `rest`.
 * Returns the account for its samples, or -ENOMEM. */
int tt_estimate_add_running(struct tt_estimate *estimate, const struct tt_claim *claim, uint32_t place,
                            enum tt_frame_kind rest, tt_time time);

/* Several requests may wait during one sample, which is evidence only while it `is_new`. Returns 0 or
 * -ENOMEM. */
int tt_estimate_add_sample(struct tt_estimate *estimate, int account, uint32_t frame, tt_time weight,
                           bool is_new);

/* Charges all that was added to the frames. */
void tt_estimate_settle(struct tt_estimate *estimate, struct tt_tree *tree);

void tt_estimate_free(struct tt_estimate *estimate);

#endif
