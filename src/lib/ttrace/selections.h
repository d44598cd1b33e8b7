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

/* Whether it is a place that the program records from, or a traced function: not an end, or the library's
 * own. */
bool tt_site_is_in_program(const struct tt_site *site);

bool tt_pattern_matches_site(struct tt_pattern pattern, const struct tt_site *site);

/* Why the pattern switches none of the trace's sites, as the rest of a sentence about it; or NULL. */
const char *tt_pattern_fault(struct tt_pattern pattern, const struct tt_trace *trace);

/* Once the trace has its sites. A pattern that is only "*" is never mistyped, and gets no note. */
int tt_selections_note_unmatched(struct tt_trace *trace, const struct tt_process *process);

#endif
