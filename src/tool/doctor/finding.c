#include "doctor/finding.h"

#include <stdarg.h>
#include <stdio.h>

void tt_doctor_say(struct tt_doctor_finding *finding, enum tt_doctor_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->text, sizeof finding->text, format, arguments);
    va_end(arguments);
    finding->status = status;
}

void tt_doctor_advise(struct tt_doctor_finding *finding, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->fix, sizeof finding->fix, format, arguments);
    va_end(arguments);
}
