/* audit FILE: checks a .ttrace file, and prints what it holds as a line of JSON, then its notes. */
#include "lib/runtime/audit.h"

int main(int count, char **arguments) {
    EXPECT_EQUAL(count, 2);
    struct audit audit = audit_file(arguments[1]);
    printf(
        "{\"events\": %llu, \"gaps\": %llu, \"dropped\": %llu, \"threads\": %u, \"pid\": %u, \"series\": [",
        (unsigned long long)audit.events, (unsigned long long)audit.gaps, (unsigned long long)audit.dropped,
        audit.threads, audit.pid);
    for (const struct series *series = audit.series; series < audit.series + MOST_SERIES; series++)
        printf("%s[%u, %u, %u]", series == audit.series ? "" : ", ", series->first, series->last,
               series->count);
    printf("]}\n%s", audit.notes);
    return 0;
}
