#include "counters/switch.h"

#include <stdatomic.h>
#include <time.h>

#include "timetrace/counters.h"

/* All accesses are sequentially consistent: a scope counts itself and then looks at the switch, and
 * TimeTraceCounters_disable() does the opposite, so at least one of them sees the other. */
static atomic_bool is_off;
static atomic_long open_scopes;
static __thread int own_scopes;

bool tt_switch_is_on(void) {
    return !is_off;
}

bool tt_switch_enter(void) {
    if (is_off)
        return false;
    own_scopes++;
    open_scopes++;
    if (!is_off)
        return true;
    tt_switch_leave();
    return false;
}

void tt_switch_leave(void) {
    own_scopes--;
    open_scopes--;
}

void tt_switch_leave_all(void) {
    open_scopes -= own_scopes;
    own_scopes = 0;
}

void tt_switch_forget_other_threads(void) {
    open_scopes = own_scopes;
}

void TimeTraceCounters_enable(void) {
    is_off = false;
}

/* Polling keeps locks and wake-ups out of the scopes. A caller's own scopes are set aside while it waits, or
 * two callers inside scopes would wait for each other. */
void TimeTraceCounters_disable(void) {
    is_off = true;
    int set_aside = own_scopes;
    tt_switch_leave_all(); /* or a thread that is cancelled here would leave them twice */
    while (open_scopes > 0 && is_off)
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    own_scopes = set_aside;
    open_scopes += set_aside;
}
