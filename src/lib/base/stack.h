/* Another library's code may need more stack than the calling thread has. */
#ifndef TT_BASE_STACK_H
#define TT_BASE_STACK_H

/* Calls `function` and returns its result. If the caller is not the main thread and has under 32 KiB of stack
 * left, the call is made on a short-lived thread. Returns -1 if that cannot start. */
int tt_stack_call(int (*function)(void));

#endif
