/* What DWARF says of an address: the calls that were inlined there, and the line that each is at. */
#ifndef TT_SYMBOLS_SCOPES_H
#define TT_SYMBOLS_SCOPES_H

#include "symbols/opened.h"

/* Fills in the names, still mangled, and the files and lines, outermost first. Returns how many, or 0 if
 * nothing is known. A name may be NULL. */
int tt_scopes_at(struct tt_binary *binary, uint64_t address, struct tt_named_frame frames[TT_MOST_INLINED]);

#endif
