/* One argument, printed as one conversion asks. */
#ifndef TT_FORMAT_FIELD_H
#define TT_FORMAT_FIELD_H

#include "format/conversion.h"
#include "format/message.h"

/* How text that came from the user is written: as it is, or escaped. */
typedef void tt_text_writer(struct tt_output *output, const char *text, size_t length);

/* The width and precision must not be TT_FROM_ARGUMENT. An argument of the wrong kind is shown as what it is.
 */
void tt_field_write(const struct tt_conversion *conversion, const struct tt_argument *argument,
                    tt_text_writer *write_text, struct tt_output *output);

/* An argument with no conversion to say how. */
void tt_field_write_plain(const struct tt_argument *argument, tt_text_writer *write_text,
                          struct tt_output *output);

#endif
