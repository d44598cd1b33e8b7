#include "icache/print.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/terminal.h"
#include "cpu/topology.h"

enum { LEVELS = 3, FIGURES_WIDTH = 40, SHORTEST_BAR = 10, LONGEST_BAR = 80 };

static void print_figures(const struct tt_icache_row *row) {
    const double figures[] = {row->cycles, row->references, row->mpki, row->ns};
    printf("%zu", row->size >> 10);
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++)
        isfinite(figures[i]) ? printf("\t%.2f", figures[i]) : printf("\t-");
}

static int bar_room(void) {
    struct winsize window = {0};
    int room = (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) || !window.ws_col ? 80 : window.ws_col) -
               FIGURES_WIDTH - 1;
    return room < SHORTEST_BAR ? SHORTEST_BAR : room > LONGEST_BAR ? LONGEST_BAR : room;
}

/* Marks the caches whose sizes are from `least` up to but not including `limit`. */
static void mark_caches(const uint64_t *sizes, uint64_t least, uint64_t limit) {
    bool colour = tt_terminal_has_colour(STDOUT_FILENO);
    for (int level = 1; level <= LEVELS; level++)
        if (sizes[level] >= least && sizes[level] < limit)
            printf("%*s%s--- L%d%s: %zu KiB ---%s\n", FIGURES_WIDTH, "", colour ? "\033[1m" : "", level,
                   level == 1 ? "i" : "", (size_t)(sizes[level] >> 10), colour ? "\033[0m" : "");
}

static void print_curve(const struct tt_icache_row *rows, size_t count, int cpu) {
    uint64_t sizes[LEVELS + 1] = {0};
    for (int level = 1; level <= LEVELS; level++)
        sizes[level] = tt_cpu_cache_size("", cpu, level, TT_CACHE_INSTRUCTION);
    double slowest = 0;
    for (size_t i = 0; i < count; i++)
        slowest = fmax(slowest, rows[i].ns);
    int room = bar_room();
    mark_caches(sizes, 1, rows[0].size);
    for (size_t i = 0; i < count; i++) {
        print_figures(&rows[i]);
        fputs("\t#", stdout);
        for (long length = slowest > 0 ? lround(rows[i].ns / slowest * room) : 0; length > 1; length--)
            putchar('#');
        putchar('\n');
        mark_caches(sizes, rows[i].size, i + 1 < count ? rows[i + 1].size : UINT64_MAX);
    }
}

void tt_icache_print(const struct tt_icache_row *rows, size_t count, int cpu) {
    puts("[KiB]\t[cyc]\t[refs]\t[MPKI]\t[ns]");
    if (isatty(STDOUT_FILENO)) {
        print_curve(rows, count, cpu);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        print_figures(&rows[i]);
        putchar('\n');
    }
}
