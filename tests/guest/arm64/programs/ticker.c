/* Records a tick and a tock every 10 ms, for ever. It closes its output once it has begun. */
#include <timetrace.h>
#include <unistd.h>

int main(void) {
    for (unsigned i = 0;; i++) {
        TimeTrace_record("tick %u", i);
        TimeTrace_record("tock %u", i);
        if (i == 0)
            close(STDOUT_FILENO);
        usleep(10000);
    }
}
