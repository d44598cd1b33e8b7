/* Follows the script in its arguments, against a clock that only the script moves. Run it with
 * TIMETRACE_CLOCK=monotonic. A word is a number of events to record, `slow=NANOSECONDS` for an interval to
 * keep, `reset`, `die` to leave a live file behind, or a file to save. */
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <timetrace.h>
#include <unistd.h>

static uint64_t now = UINT64_C(1000000000000);

int clock_gettime(clockid_t clock, struct timespec *time) { /* NOLINT(readability-inconsistent-*) */
    (void)clock;
    *time = (struct timespec){.tv_sec = (time_t)(now / 1000000000), .tv_nsec = (long)(now % 1000000000)};
    return 0;
}

static void record_events(long count) {
    static int next;
    for (; count > 0; count--) {
        now += 100;
        TimeTrace_record("event %d", next++);
    }
}

static void keep_slow(long length) {
    uint64_t start = now += 100;
    TimeTrace_record("slow %ld starts", length);
    now += length;
    TimeTrace_record("slow %ld ends", length);
    TimeTrace_keepIfSlow(start);
}

int main(int count, char **words) {
    for (char **word = words + 1; word < words + count; word++) {
        if (**word >= '0' && **word <= '9')
            record_events(strtol(*word, NULL, 10));
        else if (strncmp(*word, "slow=", 5) == 0)
            keep_slow(strtol(*word + 5, NULL, 10));
        else if (strcmp(*word, "reset") == 0)
            TimeTrace_reset();
        else if (strcmp(*word, "die") == 0)
            _exit(0);
        else if (TimeTrace_save(*word))
            return 1;
    }
    return 0;
}
