/* The same driver as for the made-up machines. */
#include "lib/cpu/programs/affinity.c" /* NOLINT(bugprone-suspicious-include) */
