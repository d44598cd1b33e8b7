/* What to compile and link a program with, so that every function is traced. packaging/cmake/functions.cmake
 * has the same flags. */
#ifndef TT_LAUNCH_COMPILER_H
#define TT_LAUNCH_COMPILER_H

#include <stdbool.h>
#include <stdio.h>

/* `compiler` is a command for the shell, as $CC is. Returns 0, or -errno with the message set. */
int tt_compiler_print_flags(FILE *stream, const char *compiler, bool is_for_link);

#endif
