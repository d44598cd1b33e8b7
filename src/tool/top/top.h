/* The two faces of `top`. Both keep the watch up to date, and return 0, or -errno with the message set. */
#ifndef TT_TOP_TOP_H
#define TT_TOP_TOP_H

#include "top/listing.h"
#include "top/watch.h"

struct tt_top_options {
    struct tt_choice choice;
    uint64_t interval_ns;
    uint64_t count; /* of snapshots, or 0 for as long as the process runs */
};

/* Plain text on stdout. */
int tt_top_print_snapshots(struct tt_watch *watch, const struct tt_top_options *options);

/* The full screen, until the user quits. It gives -ENOTSUP if this build or this terminal cannot have one. */
int tt_top_show_screen(struct tt_watch *watch, const struct tt_top_options *options);

#endif
