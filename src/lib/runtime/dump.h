/* Printing and saving this process's trace. */
#ifndef TT_RUNTIME_DUMP_H
#define TT_RUNTIME_DUMP_H

#include <stdio.h>

#include "read/trace.h"

/* A snapshot of the rings, not yet started. Returns NULL with the message set. */
struct tt_trace *tt_dump_snapshot(void);

/* As TimeTrace_printTo(), TimeTraceDetail_printPlain_v1() and TimeTrace_save(). */
int tt_dump_print(FILE *stream);
int tt_dump_print_plain(FILE *stream, double ticks_per_second, int keeps_old);
int tt_dump_save(const char *path);

/* The same file as text. */
int tt_dump_save_text(const char *path);

#endif
