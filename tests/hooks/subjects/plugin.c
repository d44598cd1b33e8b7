/* Built twice, with two WORKs of one length, so that the second is laid out and loaded where the first was.
 */
#include "subject.h"

#ifndef WORK
#define WORK work
#endif

static volatile int count;

APART static void WORK(void) {
    count++;
}

/* The host has one too, which takes this one's address but not its calls through `own_shared`. */
APART void shared(void) {
    count++;
}
static void own_shared(void) __attribute__((alias("shared")));

void *run(void) {
    WORK();
    own_shared();
    return (void *)&count;
}
