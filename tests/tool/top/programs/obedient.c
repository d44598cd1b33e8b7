/* Records what each byte of stdin asks for, and answers with that byte. */
#include <stdlib.h>
#include <unistd.h>

#include <timetrace.h>

static uint64_t last_id;

static void serve(const char *key, unsigned microseconds) {
    TimeTrace_request(++last_id, "get %s", key);
    TimeTrace_record("parsed");
    {
        TimeTrace_scope("lookup");
        if (microseconds)
            usleep(microseconds);
    }
}

/* A tenth of a ring, with all that a reader might keep for ever. */
static void churn(void) {
    for (int i = 0; i < 250; i++) {
        serve("quick", 0);
        TimeTrace_beginRequest(++last_id, "abandoned");
        TimeTrace_leaveRequest();
    }
}

int main(void) {
    TimeTrace_nameThread("main");
    for (char order; read(STDIN_FILENO, &order, 1) == 1;) {
        if (order == 'q')
            serve("quick", 0);
        else if (order == 's')
            serve("slow\033[2J 日本", 20000);
        else if (order == 'c')
            churn();
        if (write(STDOUT_FILENO, &order, 1) != 1)
            return 1;
    }
    return 0;
}
