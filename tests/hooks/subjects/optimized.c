/* What optimizers do to functions: split them, merge them, keep values in scratch registers across them, and
 * jump to their last hook. It prints a sum that depends on those registers. */
#include <stdio.h>

#define NOT_INLINED __attribute__((noinline))

int is_verbose = 1;
char text[256];

/* gcc splits the test off, to inline it. */
int look_up(int key);
int look_up(int key) {
    if (key < 0 || !is_verbose)
        return 0;
    int length = snprintf(text, 20, "%d", key);
    length += snprintf(text + 20, 20, "%d a", key);
    length += snprintf(text + 40, 20, "%d b", key);
    length += snprintf(text + 60, 20, "%d c", key);
    length += snprintf(text + 80, 20, "%d d", key);
    return length + snprintf(text + 100, 20, "%d e", key);
}

int look_up_pair(int key);
int look_up_pair(int key) {
    return look_up(key) + look_up(key + 1);
}

NOT_INLINED static int read_disk(int key) {
    return snprintf(text, 20, "%d", key) + 1;
}

NOT_INLINED static int read_network(int key) {
    return snprintf(text, 20, "%d", key) + 1;
}

#ifndef __clang__
#pragma GCC optimize("O3")
#endif

NOT_INLINED static unsigned long step(unsigned long value) {
    return value * 3 + 1;
}

NOT_INLINED static unsigned long mix(const volatile unsigned long *seeds, int rounds) {
    unsigned long a = seeds[0], b = seeds[1], c = seeds[2], d = seeds[3], e = seeds[4], f = seeds[5],
                  g = seeds[6], h = seeds[7], i = seeds[8];
    while (rounds--) {
        a += step(b);
        b ^= c, c += d, d ^= e, e += f, f ^= g, g += h, h ^= i, i += a;
    }
    return a + b + c + d + e + f + g + h + i;
}

int main(void) {
    static const volatile unsigned long seeds[] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
    int (*volatile indirect)(int) = look_up;
    for (int key = 0; key < 50; key++) {
        indirect(key);
        (key % 10 ? read_network : read_disk)(key);
    }
    printf("%lu\n", mix(seeds, (int)seeds[8] + 1));
#ifndef __clang__
    NOT_INLINED void nested(void) {
        is_verbose += indirect(-1);
    }
    nested();
#endif
    return 0;
}
