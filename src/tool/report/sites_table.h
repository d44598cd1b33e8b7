/* The table of `timetrace sites`. */
#ifndef TT_REPORT_SITES_TABLE_H
#define TT_REPORT_SITES_TABLE_H

#include "analyze/hits.h"
#include "report/view.h"

/* `only` is NULL, or the patterns that were just posted: then it shows the sites that they match, in the
 * state that they give. */
void tt_sites_show(struct tt_view *view, const struct tt_hits *hits, const struct tt_trace *trace,
                   const char *only);

#endif
