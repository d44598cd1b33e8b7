/* Three matrix-vector products, checked against a reference and compared. Try --help. */
#include <stdlib.h>
#include <timetrace/bench.h>

struct problem {
    size_t n;
    double *matrix, *x, *y, *expected;
};

static void teardown(void *data) {
    struct problem *problem = data;
    free(problem->matrix);
}

static int setup(void *data) {
    struct problem *problem = data;
    size_t n = problem->n;
    problem->matrix = malloc((n + 3) * n * sizeof(double));
    if (!problem->matrix)
        return -1;
    problem->x = problem->matrix + n * n;
    problem->y = problem->x + n;
    problem->expected = problem->y + n;
    for (size_t j = 0; j < n; j++)
        problem->x[j] = 1 + 1 / (double)(j + 1);
    for (size_t i = 0; i < n; i++) {
        long double sum = 0;
        for (size_t j = 0; j < n; j++) {
            problem->matrix[i * n + j] = (double)(1 + (i * 31 + j * 17) % 101) / 101;
            sum += (long double)problem->matrix[i * n + j] * problem->x[j];
        }
        problem->expected[i] = (double)sum;
    }
    return 0;
}

/* So that no implementation passes on the answer of the one before. */
static void clear(void *data) {
    struct problem *problem = data;
    for (size_t i = 0; i < problem->n; i++)
        problem->y[i] = 0;
}

/* A sum, unlike a maximum, cannot lose a NaN. */
static double total_relative_error(void *data) {
    const struct problem *problem = data;
    double total = 0;
    for (size_t i = 0; i < problem->n; i++) {
        double error = problem->y[i] / problem->expected[i] - 1;
        total += error < 0 ? -error : error;
    }
    return total;
}

static void one_row(const struct problem *problem, size_t i) {
    const double *row = problem->matrix + i * problem->n;
    double sum = 0;
    for (size_t j = 0; j < problem->n; j++)
        sum += row[j] * problem->x[j];
    problem->y[i] = sum;
}

/* Each x is loaded once for four rows, whose sums do not wait for each other. */
static void block_of_rows(const struct problem *problem, size_t i) {
    size_t n = problem->n;
    if (i + 4 > n) {
        for (; i < n; i++)
            one_row(problem, i);
        return;
    }
    const double *rows = problem->matrix + i * n;
    double sums[4] = {0};
    for (size_t j = 0; j < n; j++) {
        sums[0] += rows[j] * problem->x[j];
        sums[1] += rows[n + j] * problem->x[j];
        sums[2] += rows[2 * n + j] * problem->x[j];
        sums[3] += rows[3 * n + j] * problem->x[j];
    }
    for (size_t k = 0; k < 4; k++)
        problem->y[i + k] = sums[k];
}

static void naive(void *data) {
    const struct problem *problem = data;
    for (size_t i = 0; i < problem->n; i++)
        one_row(problem, i);
}

static void blocked(void *data) {
    const struct problem *problem = data;
    for (size_t i = 0; i < problem->n; i += 4)
        block_of_rows(problem, i);
}

#ifdef _OPENMP
static void openmp(void *data) {
    const struct problem *problem = data;
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < problem->n; i += 4)
        block_of_rows(problem, i);
}
#endif

int main(int argc, char **argv) {
    TimeTraceBench *bench;
    TimeTraceBench_create(&bench, argc, argv);
    TimeTraceBench_set(bench, "counters", "default");
    for (size_t n = 250; n <= 1000; n *= 4) {
        struct problem problem = {.n = n};
        TimeTraceBench_parameter(bench, "n", "%zu", n);
        TimeTraceBench_work(bench, TIMETRACE_BENCH_FLOPS, 2.0 * (double)(n * n));
        TimeTraceBench_onSetup(bench, setup, teardown);
        TimeTraceBench_onClear(bench, clear);
        TimeTraceBench_onVerify(bench, total_relative_error, 1e-9);
        TimeTraceBench_add(bench, "naive", naive, &problem);
        TimeTraceBench_add(bench, "blocked", blocked, &problem);
#ifdef _OPENMP
        TimeTraceBench_add(bench, "openmp", openmp, &problem);
#endif
        TimeTraceBench_run(bench, "gemv");
    }
    return TimeTraceBench_finish(bench);
}
