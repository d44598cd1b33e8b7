/* Finds a binary's separate debug file on this machine. libdw's own search may ask a server. */
#ifndef TT_SYMBOLS_DEBUG_FILE_H
#define TT_SYMBOLS_DEBUG_FILE_H

#include <elfutils/libdwfl.h>

extern const Dwfl_Callbacks tt_debug_file_callbacks;

#endif
