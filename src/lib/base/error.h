/* Failures: the sentence behind TimeTrace_errorMessage(). Safe in a signal handler. */
#ifndef TT_BASE_ERROR_H
#define TT_BASE_ERROR_H

#include <errno.h>
#include <stdarg.h>

#include "timetrace/detail/api.h"

void tt_error_describe(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Sets this thread's message and gives -code. The message names the thing, the cause and the way out, with
 * no "timetrace: " and no full stop. TimeTrace_errorMessage() may be among the arguments. */
#define tt_error(code, ...)                        \
    __extension__({                                \
        int tt_error_code = (code);                \
        tt_error_describe(__VA_ARGS__);            \
        tt_error_code > 0 ? -tt_error_code : -EIO; \
    })

#define tt_error_no_memory() tt_error(ENOMEM, "out of memory")

/* strerror without the locale. */
const char *tt_error_text(int code);

enum { TT_ERROR_SIZE = 1024 };

/* A long message loses its middle, which is usually a path: the cause is at the end. */
void tt_error_format(char message[TT_ERROR_SIZE], const char *format, va_list arguments);

#endif
