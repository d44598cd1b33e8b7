/* The trace that a process leaves when it exits. */
#ifndef TT_RUNTIME_EXIT_H
#define TT_RUNTIME_EXIT_H

/* Writes what the `output` setting and TimeTrace_printAtExit() ask for. */
void tt_exit_write_output(void);

#endif
