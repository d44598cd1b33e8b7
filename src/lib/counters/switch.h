/* The global switch, and the count of open scopes that turning it off waits for. */
#ifndef TT_COUNTERS_SWITCH_H
#define TT_COUNTERS_SWITCH_H

#include <stdbool.h>

bool tt_switch_is_on(void);

/* Returns false, and counts no scope, if the switch is off. */
bool tt_switch_enter(void);
void tt_switch_leave(void);

/* For a thread that ends inside scopes, and for a forked child. */
void tt_switch_leave_all(void);
void tt_switch_forget_other_threads(void);

#endif
