/* Symbols as people know them, and which of them are not the program's own. */
#ifndef TT_SYMBOLS_SPELLING_H
#define TT_SYMBOLS_SPELLING_H

#include <stdbool.h>

/* Demangled, and without a version, the suffix of a compiler's copy, parameters, a return type or long
 * template arguments. Free it.
 * Gives NULL when memory runs out. */
char *tt_spelling_of(const char *symbol);

/* Of the last part of a path, and of what tt_spelling_of() gave. */
bool tt_spelling_is_system_module(const char *name);
bool tt_spelling_is_system_function(const char *name);

#endif
