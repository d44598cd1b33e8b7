/* For benchmarks that drive other programs. */
#ifndef BENCH_SHELL_H
#define BENCH_SHELL_H

#include <stdbool.h>
#include <stdio.h>

/* Starts a command line, and gives its output. The next two take that even if it is NULL. */
FILE *shell_start(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The number on its next line, or 0. */
double shell_read_number(FILE *shell);

/* Waits for its end. */
bool shell_succeeds(FILE *shell);

/* A new folder, which is left for a look if shell_need() fails. */
const char *shell_folder(void);
void shell_remove_folder(void);

/* Ends the benchmark unless the condition holds. */
void shell_need(bool condition, const char *what);

#endif
