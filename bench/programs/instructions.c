/* A million turns of one loop, for callgrind to count.
 * Usage: instructions empty|none|four|pointer|string|request|off */
#include <string.h>

#include <timetrace.h>

#define LOOP(name, body)                                                             \
    __attribute__((noinline)) static void measured_##name(unsigned count) {          \
        _Pragma("GCC unroll 1") for (unsigned i = 0; i < count; i++) {               \
            unsigned a = i, b, c, d;                                                 \
            __asm__ __volatile__("" : "+r"(a), "=r"(b), "=r"(c), "=r"(d)::"memory"); \
            body;                                                                    \
        }                                                                            \
    }

static const char *volatile format = "no literal";

LOOP(empty, (void)0)
LOOP(none, TimeTrace_record("nothing"))
LOOP(four, TimeTrace_record("%u %u %u %u", a, b, c, d))
LOOP(pointer, TimeTrace_record(format))
LOOP(string, TimeTrace_record("%s", "sixteen letters."))
LOOP(request, TimeTrace_request(a, "request"))

int main(int argc, char **argv) {
    const char *loop = argc > 1 ? argv[1] : "";
    TimeTrace_nameThread("main");
    if (strcmp(loop, "off") == 0)
        TimeTrace_freeze();
    (strcmp(loop, "empty") == 0     ? measured_empty
     : strcmp(loop, "four") == 0    ? measured_four
     : strcmp(loop, "pointer") == 0 ? measured_pointer
     : strcmp(loop, "string") == 0  ? measured_string
     : strcmp(loop, "request") == 0 ? measured_request
                                    : measured_none)(1000000);
    return 0;
}
