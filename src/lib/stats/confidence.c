/* How far an estimate can be trusted. The library does without libm, so the two functions needed are here. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "stats/stats.h"

enum { MOST_DEGREES = 1000 };

double tt_stats_sqrt(double value) {
    if (!(value > 0) || value > DBL_MAX)
        return value > 0 ? value : 0;
    /* Halving the exponent gives a first guess. After one step Newton's method only falls. */
    uint64_t bits;
    double root;
    memcpy(&bits, &value, sizeof bits);
    bits = bits / 2 + (UINT64_C(1023) << 51);
    memcpy(&root, &bits, sizeof root);
    double next = (root + value / root) / 2;
    do {
        root = next;
        next = (root + value / root) / 2;
    } while (next < root);
    return root;
}

static double arc_tangent(double tangent) {
    /* Each step halves the angle, until three terms of the series are enough. */
    double scale = 1;
    for (; tangent > 1e-3; scale *= 2)
        tangent /= 1 + tt_stats_sqrt(1 + tangent * tangent);
    double square = tangent * tangent;
    return scale * tangent * (1 - square / 3 + square * square / 5);
}

/* The chance that Student's variable is within t of 0. For whole degrees it is a finite series in the angle
 * whose tangent is t over their root. */
static double chance_within(double t, int degrees) {
    double cosine_squared = degrees / (degrees + t * t);
    double sine = t / tt_stats_sqrt(degrees + t * t);
    double sum = 0, term = 1;
    for (int k = 2 + degrees % 2; k <= degrees; k += 2) {
        sum += term;
        term *= cosine_squared * (k - 1) / k;
    }
    if (degrees % 2 == 0)
        return sine * sum;
    return M_2_PI * (arc_tangent(t / tt_stats_sqrt(degrees)) + sine * tt_stats_sqrt(cosine_squared) * sum);
}

double tt_stats_student_t(double degrees, double confidence) {
    int whole = degrees >= MOST_DEGREES ? MOST_DEGREES : degrees >= 1 ? (int)degrees : 1;
    double low = 0, high = 4;
    while (high < 1e18 && chance_within(high, whole) < confidence)
        high *= 2;
    for (int step = 0; step < 32; step++) {
        double middle = (low + high) / 2;
        *(chance_within(middle, whole) < confidence ? &low : &high) = middle;
    }
    return high;
}

/* The number of values below the true median is binomial. Its weights are taken relative to the middle one,
 * so that none underflows before it has ceased to matter. */
bool tt_stats_median_interval(size_t count, double confidence, size_t *low, size_t *high) {
    size_t below = count / 2;
    double weight = 1, total = count % 2 ? 2 : 1;
    for (; below > 0 && weight > 1e-30; below--) {
        weight *= (double)below / (double)(count - below + 1);
        total += 2 * weight;
    }
    double allowed = (1 - confidence) / 2 * total;
    bool reached = count > 0 && weight <= allowed;
    for (double tail = weight; reached && below + 1 < count / 2; below++) {
        weight *= (double)(count - below) / (double)(below + 1);
        tail += weight;
        if (tail > allowed)
            break;
    }
    *low = reached ? below : 0;
    *high = count ? count - 1 - *low : 0;
    return reached;
}

/* The ends are the ratios at which the difference is just what chance can explain: a quadratic's roots. */
void tt_stats_ratio_interval(const struct tt_two_means *means, double *low, double *high) {
    double a = means->below * means->below - means->below_squared;
    double b = means->above * means->below - means->product;
    double c = means->above * means->above - means->above_squared;
    double sum = b + tt_stats_sqrt(b * b - a * c);
    *low = c > 0 && sum > 0 ? c / sum : 0;
    *high = a > 0 ? sum / a : INFINITY;
}
