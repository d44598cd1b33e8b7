/* Runs a command, and makes one trace of all its processes. */
#ifndef TT_LAUNCH_LAUNCH_H
#define TT_LAUNCH_LAUNCH_H

#include <stdbool.h>
#include <stdint.h>

struct tt_launch_options {
    char **command;
    const char *output;
    const char *counters, *cpus; /* or NULL */
    uint64_t ring_bytes;         /* or 0 */
    uint64_t most_bytes;         /* of the trace, or 0; needs `streams` */
    uint32_t sample_hertz;       /* or 0 */
    bool records_switches, records_waits, streams;
};

/* Returns the status to exit with, having said on stderr whatever went wrong; or -errno, with the message
 * set, if the command was not started. It takes over the process's signals, affinity, stdin and stdout. */
int tt_launch(const struct tt_launch_options *options);

#endif
