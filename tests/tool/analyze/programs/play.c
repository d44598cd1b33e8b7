/* Records the script on stdin against a clock that the script sets, so that every time is known.
 * Run it with TIMETRACE_CLOCK=monotonic. A line is `thread NAME`, or `NANOSECONDS VERB NUMBER FORMAT`. */
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <timetrace.h>

#define EPOCH UINT64_C(1000000000000)

static uint64_t now = EPOCH;
static char line[1024];

int clock_gettime(clockid_t clock, struct timespec *time) { /* NOLINT(readability-inconsistent-*) */
    (void)clock;
    *time = (struct timespec){.tv_sec = (time_t)(now / 1000000000), .tv_nsec = (long)(now % 1000000000)};
    return 0;
}

/* A format must never change, and each new address is a new call site. */
static const char *lasting(const char *text) {
    static char *known[256];
    size_t i = 0;
    while (i < 255 && known[i] && strcmp(known[i], text) != 0)
        i++;
    return known[i] ? known[i] : (known[i] = strdup(text));
}

static void *play_lines(void);

static jmp_buf landings[64];
static int depth;

/* Up to the line `) 0`. The line `) N` leaves N scopes by longjmp. */
static void play_scope(char verb, unsigned long long number, const char *format) {
    const int own = depth++;
    if (setjmp(landings[own]) == 0) {
        if (verb == '(') {
            TimeTrace_scope(format, (unsigned)number);
            play_lines();
        } else {
            TimeTrace_request(number, format, (unsigned)number);
            play_lines();
        }
    }
    depth = own;
}

static void perform(char verb, unsigned long long number, const char *format) {
    switch (verb) {
    case 'r':
        if (strstr(format, "%u"))
            TimeTrace_record(format, (unsigned)number);
        else
            TimeTrace_record(format);
        break;
    case 's': {
        char word[32];
        snprintf(word, sizeof word, "key-%c", (char)('a' + number % 26));
        TimeTrace_record(format, word);
        break;
    }
    case 'b':
        TimeTrace_begin(format, (unsigned)number);
        break;
    case 'e':
        TimeTrace_end();
        break;
    case 'q':
        TimeTrace_beginRequest(number, format, (unsigned)number % 2);
        break;
    case 'x':
        TimeTrace_endRequest(number);
        break;
    case 'n':
        TimeTrace_enterRequest(number);
        break;
    case 'l':
        TimeTrace_leaveRequest();
        break;
    case '(':
    case '[':
        play_scope(verb, number, format);
        break;
    case 'v':
        TimeTrace_value(format, number);
        break;
    case 'k':
        TimeTrace_keepIfSlow(EPOCH + number);
        break;
    case 'f':
        TimeTrace_freeze();
        TimeTrace_resume();
        break;
    default:
        abort();
    }
}

static void *play_lines(void) {
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\n")] = '\0';
        if (line[0] == 't')
            return line;
        char *verb, *format;
        now = EPOCH + strtoull(line, &verb, 10);
        unsigned long long number = strtoull(verb + 2, &format, 10);
        if (verb[1] == ')' && number)
            longjmp(landings[depth - (int)number], 1);
        if (verb[1] == ')')
            return NULL;
        perform(verb[1], number, lasting(format + 1));
    }
    return NULL;
}

static void *play_thread(void *unused) {
    (void)unused;
    TimeTrace_nameThread(line + strlen("thread "));
    return play_lines();
}

int main(int count, char **words) {
    void *more = fgets(line, sizeof line, stdin);
    line[strcspn(line, "\n")] = '\0';
    for (pthread_t thread; more;)
        if (pthread_create(&thread, NULL, play_thread, NULL) || pthread_join(thread, &more))
            return 1;
    return count != 2 || TimeTrace_save(words[1]);
}
