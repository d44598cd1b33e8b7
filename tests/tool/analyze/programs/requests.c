/* `requests names` makes requests and spans that are named at run time. `requests reuse` gives all its
 * requests one id, wraps its ring between the slow ones, and prints how long the slowest took. */
#include <stdio.h>
#include <string.h>
#include <timetrace.h>

static void name_at_run_time(void) {
    for (int i = 0; i < 30; i++) {
        TimeTrace_request(i, "%s", i % 3 ? "GET" : "GETALL");
        TimeTrace_scope("%s", i % 5 ? "read" : "read ahead");
    }
}

static void reuse_id(void) {
    uint64_t longest = 0;
    for (int i = 0; i < 40000; i++) {
        uint64_t start = TimeTraceClock_now();
        TimeTrace_beginRequest(5, "get");
        TimeTrace_record("parsed");
        TimeTraceClock_busyWait(i % 4000 == 1234 ? 2000000 : 2000);
        TimeTrace_endRequest(5);
        uint64_t ticks = TimeTraceClock_now() - start;
        longest = ticks > longest ? ticks : longest;
    }
    printf("%.0f\n", (double)TimeTraceClock_toNanoseconds(longest));
}

int main(int count, char **words) {
    (count > 1 && strcmp(words[1], "names") == 0 ? name_at_run_time : reuse_id)();
    return 0;
}
