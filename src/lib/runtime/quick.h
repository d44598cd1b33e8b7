/* Records any event whose words are in memory, by the quickest way that will take it. */
#ifndef TT_RUNTIME_QUICK_H
#define TT_RUNTIME_QUICK_H

#include "record/sites.h"
#include "runtime/record.h"

/* For any site but one of recordAt. */
struct tt_written tt_quick_record(struct TimeTraceDetail_typedSite *site, const char *format,
                                  const uint32_t *packed);

/* `key` is the begin's, or NULL. */
void tt_quick_end(const uint32_t *key);

#endif
