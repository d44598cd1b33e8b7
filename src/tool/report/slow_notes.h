/* What `slow` and `report` say on stderr. */
#ifndef TT_REPORT_SLOW_NOTES_H
#define TT_REPORT_SLOW_NOTES_H

#include "analyze/finding.h"

/* Which requests were left out, and any doubt that a paragraph does not give. */
void tt_slow_report_notes(const struct tt_slow *groups, size_t count, bool has_paragraph);

#endif
