/* What samples and waits refer to: named code, call stacks, and the object of a wait. */
#ifndef TT_READ_CAUSE_H
#define TT_READ_CAUSE_H

#include <stdbool.h>
#include <stdint.h>

#include "format/waits.h"

struct tt_thread;

/* A function, whichever line of it runs. It lasts as long as the trace. Its texts are unescaped. */
struct tt_function {
    uint32_t index;
    const char *name;   /* demangled; "module+0xSTART" if it has no symbol */
    const char *module; /* the last part of its binary's path; "" if unknown */
    bool is_system;     /* in the C or C++ runtime, the loader, the vdso or timetrace: not the program's */
};

/* A call stack, as its innermost frame. Equal stacks are one object, which lasts as long as the trace. An
 * inlined call is a frame of its own. */
struct tt_stack {
    uint32_t index;                /* above its caller's */
    const struct tt_stack *caller; /* NULL in the outermost frame that is known */
    const struct tt_function *function;
    const char *file; /* "" if unknown */
    uint32_t line;
    uint32_t depth; /* its frames: 1 to TT_STACK_MAX_DEPTH */
};

enum { TT_STACK_MAX_DEPTH = 1024 };

/* The name of code that nothing is known of. */
#define TT_UNKNOWN_FUNCTION "(unknown)"

/* A frame on its way into a file. The fields are those of a tt_function and a tt_stack. */
struct tt_named_frame {
    const char *name, *module, *file;
    uint32_t line;
    bool is_system;
};

/* Valid until the next event is read; its texts and its thread last as long as the trace. */
struct tt_wait {
    enum tt_wait_kind kind;
    const char *call;   /* "pthread_mutex_lock" */
    const char *object; /* a lock's symbol or else its address; a descriptor's file or socket; or "" */
    const struct tt_thread *other; /* that held the lock, woke this thread or was joined; NULL if unknown */
    bool has_others; /* `other` held the lock for under half of the wait, or was the last of several wakers */
    uint8_t aftermath;  /* the 256ths of the wait that came after `other` had let go or signalled */
    bool is_idle;       /* the poll of an event loop, between two turns */
    bool is_unfinished; /* it had not returned when its process ended or the trace was saved */
};

#endif
