#include "base/warn.h"

#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/peer.h"
#include "base/shield.h"

void tt_warn(const char *format, ...) {
    if (tt_is_companion)
        return;
    TT_SHIELD_WRITES();
    static const char prefix[] = "timetrace: ";
    int saved_errno = errno;
    char message[TT_ERROR_SIZE], line[TT_ERROR_SIZE + 128];
    va_list arguments;
    va_start(arguments, format);
    tt_error_format(message, format, arguments);
    va_end(arguments);
    size_t length = sizeof prefix - 1;
    memcpy(line, prefix, length);
    length += tt_escape_line_into(line + length, sizeof line - length - 1, message, strlen(message));
    line[length++] = '\n';
    tt_file_write_all(STDERR_FILENO, line, length);
    errno = saved_errno;
}
