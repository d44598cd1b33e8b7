/* The switches of call sites that catalogs record: a note of each, and of every pattern that matches nothing.
 */
#ifndef TT_TTRACE_SELECTIONS_H
#define TT_TTRACE_SELECTIONS_H

#include "format/patterns.h"
#include "format/records.h"
#include "read/trace.h"

/* The format of the stand-in for a site that no catalog has. */
#define TT_UNDESCRIBED_SITE "(a call site that the file does not describe)"

/* Takes in a TT_RECORD_SELECTION. The latest gives the process its `site_patterns`. */
int tt_selections_read(struct tt_trace *trace, struct tt_process *process, const struct tt_record *record);

/* Whether patterns have a say on the site. An end has none of its own, and follows its begin. */
bool tt_site_is_switchable(const struct tt_site *site);

bool tt_pattern_matches_any_site(struct tt_pattern pattern, const struct tt_trace *trace);

/* Once the trace has its sites. A pattern that is only "*" is never mistyped, and gets no note. */
int tt_selections_note_unmatched(struct tt_trace *trace, const struct tt_process *process);

#endif
