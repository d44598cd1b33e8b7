/* One quicksort serves sorting and selection: selection skips the parts that hold no wanted rank. */
#include "stats/key.h"
#include "stats/stats.h"

enum { SMALL = 16, NINE_SAMPLES_FROM = 128 };

/* Doubles are sorted in place as integers. */
typedef uint64_t __attribute__((may_alias)) word;

struct job {
    word *values;
    uint64_t flip;
    const size_t *ranks; /* NULL for all */
    size_t rank_count;
};

struct part {
    size_t start, end;
    uint64_t floor; /* no key in the part is smaller */
    int guesses;    /* pivots that may still be sampled */
};

static bool is_wanted(const struct job *job, struct part part) {
    for (size_t i = 0; i < job->rank_count; i++)
        if (job->ranks[i] >= part.start && job->ranks[i] < part.end)
            return true;
    return !job->ranks;
}

/* An insertion sort with no branch on the data, which would be mispredicted once for each value. */
static void sort_small(word *values, size_t count, uint64_t flip) {
    uint64_t keys[SMALL];
    for (size_t i = 0; i < count; i++) {
        uint64_t carried = values[i] ^ flip;
        for (size_t j = 0; j < i; j++) {
            uint64_t key = keys[j], smaller = key < carried ? key : carried;
            keys[j] = smaller;
            carried ^= key ^ smaller;
        }
        keys[i] = carried;
    }
    for (size_t i = 0; i < count; i++)
        values[i] = keys[i] ^ flip;
}

/* Moves the keys up to `limit` to the front, again without a branch, and returns how many there are. */
static size_t partition(word *values, size_t count, uint64_t flip, uint64_t limit) {
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t value = values[i];
        values[i] = values[front];
        values[front] = value;
        front += (value ^ flip) <= limit;
    }
    return front;
}

static uint64_t middle_of(uint64_t a, uint64_t b, uint64_t c) {
    uint64_t low = a < b ? a : b, high = a ^ b ^ low;
    high = c < high ? c : high;
    return low > high ? low : high;
}

static uint64_t middle_key(const word *values, size_t stride, uint64_t flip) {
    return middle_of(values[0] ^ flip, values[stride] ^ flip, values[2 * stride] ^ flip);
}

static uint64_t sampled_pivot(const word *values, size_t count, uint64_t flip) {
    if (count < NINE_SAMPLES_FROM)
        return middle_key(values + count / 4, count / 4, flip);
    size_t stride = count / 10;
    return middle_of(middle_key(values + stride, stride, flip), middle_key(values + 4 * stride, stride, flip),
                     middle_key(values + 7 * stride, stride, flip));
}

/* For an order that defeats sampling: the range of the keys can be halved only 64 times. */
static uint64_t halving_pivot(const word *values, size_t count, uint64_t flip) {
    uint64_t low = UINT64_MAX, high = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = values[i] ^ flip;
        low = key < low ? key : low;
        high = key > high ? key : high;
    }
    return high - (high - low) / 2;
}

static void order(const struct job *job, struct part part) {
    while (is_wanted(job, part)) {
        word *values = job->values + part.start;
        size_t count = part.end - part.start;
        if (count <= SMALL) {
            sort_small(values, count, job->flip);
            return;
        }
        uint64_t pivot = part.guesses-- > 0 ? sampled_pivot(values, count, job->flip)
                                            : halving_pivot(values, count, job->flip);
        if (pivot == part.floor) {
            /* Times repeat a lot. The copies of the smallest key need no more work. */
            part.start += partition(values, count, job->flip, pivot);
            continue;
        }
        struct part front = part;
        front.end = part.start + partition(values, count, job->flip, pivot - 1);
        order(job, front);
        part.start = front.end;
        part.floor = pivot;
    }
}

static void order_all(struct job job, size_t count) {
    if (count > 1)
        order(&job, (struct part){.end = count, .guesses = 2 * (64 - __builtin_clzll(count))});
}

void tt_stats_sort_u64(uint64_t *values, size_t count) {
    order_all((struct job){.values = values, .flip = TT_FLIP_UNSIGNED}, count);
}

void tt_stats_sort_i64(int64_t *values, size_t count) {
    order_all((struct job){.values = (word *)values, .flip = TT_FLIP_SIGNED}, count);
}

void tt_stats_select_u64(uint64_t *values, size_t count, const size_t *ranks, size_t rank_count) {
    order_all((struct job){values, TT_FLIP_UNSIGNED, ranks, rank_count}, count);
}

void tt_stats_select_i64(int64_t *values, size_t count, const size_t *ranks, size_t rank_count) {
    order_all((struct job){(word *)values, TT_FLIP_SIGNED, ranks, rank_count}, count);
}

/* The bits of doubles sort as signed integers do, once the sizes of the negative ones are inverted. */
static void invert_negatives(word *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] ^= values[i] & TT_FLIP_SIGNED ? ~TT_FLIP_SIGNED : 0;
}

void tt_stats_sort_doubles(double *values, size_t count) {
    invert_negatives((word *)values, count);
    order_all((struct job){.values = (word *)values, .flip = TT_FLIP_SIGNED}, count);
    invert_negatives((word *)values, count);
}

size_t tt_stats_rank(size_t count, double q) {
    if (!count || !(q > 0))
        return 0;
    /* 100 * 0.29 is just under 29 in binary. The nudge undoes a few such roundings. */
    double rank = (double)count * q * (1 + 0x1p-50);
    return rank < (double)count ? (size_t)rank : count - 1;
}

double tt_stats_median_of_doubles(double *values, size_t count) {
    tt_stats_sort_doubles(values, count);
    return count ? values[tt_stats_rank(count, 0.5)] : 0;
}
