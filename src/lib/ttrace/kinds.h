/* The kinds of site that a catalog has, and the kinds of event that they give. */
#ifndef TT_TTRACE_KINDS_H
#define TT_TTRACE_KINDS_H

#include "format/layout.h"
#include "read/event.h"

struct tt_site_meaning {
    enum tt_event_kind kind;
    bool is_scope, is_function;
    const char *name; /* for a kind whose format is empty; else NULL */
};

/* An unknown kind is a point. */
const struct tt_site_meaning *tt_site_meaning(uint32_t kind);

enum tt_site_kind tt_site_kind_of(const struct tt_site *site);

#endif
