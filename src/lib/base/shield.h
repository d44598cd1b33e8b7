/* Keeps the library's input, output and arithmetic from ending its host, or one of its threads. Each macro is
 * a declaration, and holds to the end of the enclosing block. They nest, leave errno alone, keep no state
 * outside the caller's frame, and are safe in a signal handler. */
#ifndef TT_BASE_SHIELD_H
#define TT_BASE_SHIELD_H

/* A cancellation waits, so that it cannot strand a lock, a descriptor or a temporary file. */
#define TT_HOLD_CANCELLATION() \
    int tt_held __attribute__((cleanup(tt_cancellation_release), unused)) = tt_cancellation_hold()

/* The same, and a write that would raise SIGPIPE or SIGXFSZ only fails. Flush streams before the block ends.
 */
#define TT_SHIELD_WRITES() \
    struct tt_shield tt_shield __attribute__((cleanup(tt_shield_lower), unused)) = tt_shield_raise()

/* Floating-point arithmetic raises no trap, and leaves the thread's exception flags as they were. */
#define TT_SHIELD_FLOATS() \
    unsigned long tt_floats __attribute__((cleanup(tt_floats_restore), unused)) = tt_floats_save()

unsigned long tt_floats_save(void);
void tt_floats_restore(const unsigned long *saved);

int tt_cancellation_hold(void);
void tt_cancellation_release(const int *earlier_state);

struct tt_shield {
    int cancellation;
    unsigned was_blocked, was_pending; /* a bit for each of the two signals */
};

struct tt_shield tt_shield_raise(void);
void tt_shield_lower(const struct tt_shield *shield);

#endif
